#include "llvm-passes/evaluate/FlowGraph.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace calltailor {

Value *conditionOf(const Instruction &Terminator) {
  if (const auto *Branch = dyn_cast<BranchInst>(&Terminator))
    return Branch->isConditional() ? Branch->getCondition() : nullptr;
  const auto *Switch = dyn_cast<SwitchInst>(&Terminator);
  return Switch ? Switch->getCondition() : nullptr;
}

const Cycle *FlowGraph::loopAt(const BasicBlock &Block) const {
  const Cycle *Loop = loopOf(Block);
  return Loop && Loop->getHeader() == &Block ? Loop : nullptr;
}

/// For a loop that no data steers, such as one over the taps of a filter: what
/// its exits and its reads depend on.
static SetVector<Instruction *> countersOf(const Cycle &Loop,
                                           const FlowGraph &Graph,
                                           const BindingTimes &Times) {
  SetVector<Instruction *> Found;
  auto Add = [&](Value *V) {
    if (auto *I = dyn_cast_or_null<Instruction>(V);
        I && Graph.contains(Loop, *I->getParent()))
      Found.insert(I);
  };
  for (BasicBlock *Block : Loop.blocks()) {
    if (any_of(successors(Block),
               [&](BasicBlock *To) { return !Graph.contains(Loop, *To); }))
      Add(conditionOf(*Block->getTerminator()));
    for (Instruction &I : *Block)
      if (Times.isRead(I))
        for_each(I.operand_values(), Add);
  }
  for (size_t Next = 0; Next < Found.size(); ++Next) {
    Instruction &I = *Found[Next];
    // What an inner loop counts is for that loop to decide.
    if ((!isa<LoadInst>(I) || Times.isRead(I)) && !Times.isBanned({&I, 0}) &&
        !(isa<PHINode>(I) && Graph.loopAt(*I.getParent()) &&
          I.getParent() != Loop.getHeader()))
      for_each(I.operand_values(), Add);
  }
  Found.remove_if([&](Instruction *I) {
    return Graph.loopOf(*I->getParent()) != &Loop || Times.isBanned({I, 0});
  });
  return Found;
}

FlowGraph::FlowGraph(Function &F, const BindingTimes &Times)
    : F(F), Fields(Times.fields()) {
  Loops.compute(F);
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F)) {
    unsigned Rank = Nodes.size();
    Node &New = Nodes[Block];
    New.Rank = Rank;
    for (PHINode &Phi : Block->phis())
      New.Inputs.push_back(
          {&Phi, Times.steers(Phi) || (Times.splits(Phi) && !loopAt(*Block))});
  }
  DenseMap<Instruction *, const Cycle *> Counters;
  for (BasicBlock &Header : F)
    if (const Cycle *Loop = loopAt(Header);
        Loop &&
        none_of(Header.phis(), [&](PHINode &Phi) { return Times.steers(Phi); }))
      for (Instruction *I : countersOf(*Loop, *this, Times))
        Counters[I] = Loop;
  for (auto &[Block, One] : Nodes)
    for (Input &Phi : One.Inputs)
      Phi.CountsIn = Counters.lookup(Phi.Value);
  for (BasicBlock &Block : drop_begin(F))
    if (Nodes.contains(&Block))
      for (Instruction &I : Block)
        markLive(I, Times, Counters.lookup(&I));
  for (const auto &[Name, Steering] : Fields)
    if (!Times.isBanned(Name))
      markLive(Steering);
  // In a loop, an escape would only peel it or double it.
  for (auto &[Block, One] : Nodes)
    if (loopOf(*Block))
      erase_if(One.KeyFields,
               [](const BindingTimes::SteeringField *Key) { return !Key->Ty; });
}

/// Walks up from each use to the definition, from the steering uses first.
void FlowGraph::markLive(Instruction &I, const BindingTimes &Times,
                         const Cycle *CountsIn) {
  for (bool Steers : {true, false}) {
    SmallVector<BasicBlock *> Pending;
    for (Use &U : I.uses()) {
      if (Steers && !(Times.steers(I) && Times.steersBy(U)) &&
          !(Times.splits(I) && !(isa<PHINode>(I) && loopAt(*I.getParent()))))
        continue;
      auto *User = cast<Instruction>(U.getUser());
      auto *Phi = dyn_cast<PHINode>(User);
      Pending.push_back(Phi ? Phi->getIncomingBlock(U) : User->getParent());
    }
    while (!Pending.empty()) {
      BasicBlock *Block = Pending.pop_back_val();
      auto Found = Nodes.find(Block);
      if (Block == I.getParent() || Found == Nodes.end())
        continue;
      SmallVector<Input, 0> &Inputs = Found->second.Inputs;
      if (!Inputs.empty() && Inputs.back().Value == &I)
        continue;
      Inputs.push_back(
          {&I, Steers,
           CountsIn && contains(*CountsIn, *Block) ? CountsIn : nullptr});
      append_range(Pending, predecessors(Block));
    }
  }
}

void FlowGraph::markLive(const BindingTimes::SteeringField &Steering) {
  SmallVector<BasicBlock *> Pending;
  for (Instruction *Reader : Steering.Readers)
    Pending.push_back(Reader->getParent());
  while (!Pending.empty()) {
    BasicBlock *Block = Pending.pop_back_val();
    auto Found = Nodes.find(Block);
    if (Found == Nodes.end())
      continue;
    auto &Fields = Found->second.KeyFields;
    if (!Fields.empty() && Fields.back() == &Steering)
      continue;
    Fields.push_back(&Steering);
    append_range(Pending, predecessors(Block));
  }
}

} // namespace calltailor
