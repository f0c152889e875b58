#include "llvm-passes/analysis/ReachingWrites.h"

#include "llvm/Analysis/IteratedDominanceFrontier.h"

using namespace llvm;

namespace calltailor {

static bool hasHappened(const Instruction &I, ReachingWrites::Moment Then) {
  return &I == &Then.At ? Then.IsAfter : I.comesBefore(&Then.At);
}

ReachingWrites::Escapes::Escapes(ArrayRef<Instruction *> Escaping,
                                 ArrayRef<Instruction *> Ending,
                                 const DominatorTree &Tree) {
  for (Instruction *I : Escaping)
    if (Tree.isReachableFromEntry(I->getParent()))
      Changes[I->getParent()].emplace_back(I, true);
  for (Instruction *I : Changes.empty() ? ArrayRef<Instruction *>() : Ending)
    Changes[I->getParent()].emplace_back(I, false);
  SmallVector<const BasicBlock *> Pending;
  for (auto &[Block, Within] : Changes) {
    sort(Within,
         [](auto &A, auto &B) { return A.first->comesBefore(B.first); });
    if (Within.back().second)
      append_range(Pending, successors(Block));
  }
  while (!Pending.empty())
    if (const BasicBlock *Block = Pending.pop_back_val();
        OnEntry.insert(Block).second && !Changes.contains(Block))
      append_range(Pending, successors(Block));
}

bool ReachingWrites::Escapes::holdAt(Moment Then) const {
  auto Found = Changes.find(Then.At.getParent());
  if (Found != Changes.end())
    if (const auto *Next = partition_point(
            Found->second,
            [&](auto &One) { return hasHappened(*One.first, Then); });
        Next != Found->second.begin())
      return Next[-1].second;
  return OnEntry.contains(Then.At.getParent());
}

static SmallVector<Instruction *> escapesOf(const PointerAccesses &All,
                                            bool ByCalls) {
  return to_vector(make_filter_range(All.Escapes, [&](Instruction *I) {
    return (isa<CallBase>(I) && I->mayWriteToMemory()) == ByCalls;
  }));
}

ReachingWrites::ReachingWrites(const PointerAccesses &All, int64_t Size,
                               DominatorTree &Tree,
                               function_ref<bool(const Access &)> Counts)
    : Tree(Tree), Parts{{0, {}}, {Size, {}}},
      ByCalls(escapesOf(All, true), All.Starts, Tree),
      Lasting(escapesOf(All, false), {}, Tree) {
  Tree.updateDFSNumbers();
  auto Bounds = [&](const Access &Write) {
    return std::pair(std::clamp<int64_t>(Write.begin(), 0, Size),
                     std::clamp<int64_t>(Write.end(), 0, Size));
  };
  for (const Access &Write : All.Writes) {
    Parts.try_emplace(Bounds(Write).first);
    Parts.try_emplace(Bounds(Write).second);
  }
  for (const Access &Write : All.Writes)
    if (const DomTreeNode *Node = Tree.getNode(Write.At->getParent());
        Node && Counts(Write))
      for (auto Next = Parts.find(Bounds(Write).first);
           Next->first < Bounds(Write).second; ++Next)
        Next->second.Definitions.push_back({Node, &Write});
}

bool ReachingWrites::hasEscaped(Moment Then) const {
  return ByCalls.holdAt(Then) || Lasting.holdAt(Then);
}

int ReachingWrites::nearestAbove(const Part &Bytes, int From,
                                 const DomTreeNode &Node) const {
  while (From >= 0 && !Tree.dominates(Bytes.Definitions[From].Node, &Node))
    From = Bytes.Definitions[From].Above;
  return From;
}

void ReachingWrites::complete(Part &Bytes) {
  if (std::exchange(Bytes.IsComplete, true))
    return;
  SmallPtrSet<BasicBlock *, 8> Writing;
  for (const Definition &One : Bytes.Definitions)
    if (One.Node != Tree.getRootNode()) // It has no frontier.
      Writing.insert(One.Node->getBlock());
  SmallVector<BasicBlock *> Joins;
  ForwardIDFCalculator Frontier(Tree);
  Frontier.setDefiningBlocks(Writing);
  Frontier.calculate(Joins);
  for (BasicBlock *Join : Joins)
    Bytes.Definitions.push_back({Tree.getNode(Join), nullptr});
  sort(Bytes.Definitions, [](const Definition &A, const Definition &B) {
    if (A.Node != B.Node)
      return A.Node->getDFSNumIn() < B.Node->getDFSNumIn();
    return B.Write && (!A.Write || A.Write->At->comesBefore(B.Write->At));
  });
  for (auto [Index, One] : enumerate(Bytes.Definitions))
    One.Above = nearestAbove(Bytes, static_cast<int>(Index) - 1, *One.Node);
}

SmallVector<ReachingWrites::Span>
ReachingWrites::find(Moment Then, int64_t Begin, int64_t End) {
  const DomTreeNode &Node = *Tree.getNode(Then.At.getParent());
  SmallVector<Span> Spans;
  for (auto Next = std::prev(Parts.upper_bound(Begin)); Next->first < End;
       ++Next) {
    Part &Bytes = Next->second;
    complete(Bytes);
    auto *Later = partition_point(Bytes.Definitions, [&](Definition &One) {
      if (One.Node != &Node)
        return One.Node->getDFSNumIn() < Node.getDFSNumIn();
      return !One.Write || hasHappened(*One.Write->At, Then);
    });
    int Last = nearestAbove(
        Bytes, static_cast<int>(Later - Bytes.Definitions.begin()) - 1, Node);
    Span New{std::max(Begin, Next->first),
             std::min(End, std::next(Next)->first),
             Last < 0 ? nullptr : Bytes.Definitions[Last].Write};
    if (Last >= 0 && !New.Write)
      continue;
    if (!Spans.empty() && Spans.back().End == New.Begin &&
        Spans.back().Write == New.Write)
      Spans.back().End = New.End;
    else
      Spans.push_back(New);
  }
  return Spans;
}

} // namespace calltailor
