#include "llvm-passes/evaluate/FlowGraph.h"

#include "llvm-passes/evaluate/Transfer.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace calltailor {

bool ProgramPoint::hasCursors() const {
  return LiveFields.any() || any_of(Inputs, [](const Input &One) {
           return One.IsCursor || One.CountsIn;
         });
}

/// What is known of one frame's body.
struct FlowGraph::Shape {
  struct BlockFacts {
    /// In reverse postorder.
    unsigned Rank = 0;
    /// With whether each will be used as a cursor.
    SmallVector<std::pair<Value *, bool>, 0> LiveOut;
    BitVector FieldsOut;
  };

  Shape(Frame &Owner, Frames &Calls) : Owner(Owner), Calls(Calls) {}

  bool isPassed(Value &V) const;
  Roles rolesOf(Value &V) const;
  bool isCursorUse(const Use &U) const {
    return (rolesOf(*U.getUser()) & Role::UsesCursor) &&
           (rolesOf(*U) & Role::Cursor);
  }
  void markLive(Value &V);
  void markFields();
  void findCounters(FrameLoop &Loop);

  Frame &Owner;
  Frames &Calls;
  CycleInfo Cycles;
  DenseMap<const BasicBlock *, BlockFacts> Blocks;
  DenseMap<const Cycle *, FrameLoop *> Loops;
  DenseMap<Value *, FrameLoop *> Counters;
  /// The objects that hold cursors, by their origin.
  DenseMap<const Value *, Value *> Objects;
  /// What is live in the callers while this frame runs.
  ProgramPoint Carried{};
};

/// The others are the same in all states.
bool FlowGraph::Shape::isPassed(Value &V) const {
  if (isa<Argument>(V))
    return Owner.Caller || (Calls.rolesOf(V) & Role::Resumes);
  return isa<Instruction>(V) && !isFixedAddress(V, Owner.Body->getDataLayout());
}

/// The inliner has made the frame's return, and the phi before it.
Roles FlowGraph::Shape::rolesOf(Value &V) const {
  bool IsResult = isa<ReturnInst>(V) || (isa<PHINode>(V) && V.hasOneUse() &&
                                         isa<ReturnInst>(V.user_back()));
  return IsResult && Owner.Call && (Calls.rolesOf(*Owner.Call) & Role::Cursor)
             ? Role::Cursor | Role::UsesCursor
             : Calls.rolesOf(V);
}

/// Walks up from each use to the definition, from the cursor's uses first.
void FlowGraph::Shape::markLive(Value &V) {
  auto *I = dyn_cast<Instruction>(&V);
  BasicBlock *Home = I ? I->getParent() : nullptr;
  for (bool IsCursor : {true, false}) {
    SmallVector<BasicBlock *> Pending;
    for (Use &U : V.uses()) {
      auto *User = cast<Instruction>(U.getUser());
      if (IsCursor && !isCursorUse(U))
        continue;
      if (auto *Phi = dyn_cast<PHINode>(User))
        Pending.push_back(Phi->getIncomingBlock(U));
      else if (User->getParent() != Home)
        append_range(Pending, predecessors(User->getParent()));
    }
    while (!Pending.empty()) {
      BasicBlock *Block = Pending.pop_back_val();
      auto Found = Blocks.find(Block);
      if (Found == Blocks.end() || (!Found->second.LiveOut.empty() &&
                                    Found->second.LiveOut.back().first == &V))
        continue;
      Found->second.LiveOut.emplace_back(&V, IsCursor);
      if (Block != Home)
        append_range(Pending, predecessors(Block));
    }
  }
}

void FlowGraph::Shape::markFields() {
  for (Instruction &I : instructions(*Owner.Body))
    for (unsigned Field : Calls.Cursors.fieldsReadBy(Calls.originOf(I)))
      for (SmallVector<BasicBlock *> Pending(predecessors(I.getParent()));
           !Pending.empty();) {
        BasicBlock *Block = Pending.pop_back_val();
        auto Found = Blocks.find(Block);
        if (Found == Blocks.end() || Found->second.FieldsOut.test(Field))
          continue;
        Found->second.FieldsOut.set(Field);
        append_range(Pending, predecessors(Block));
      }
}

/// For a loop that no data steers, such as one over the taps of a filter: what
/// its exits depend on.
void FlowGraph::Shape::findCounters(FrameLoop &Loop) {
  const Cycle &Own = *Loop.Blocks;
  if (any_of(Own.getHeader()->phis(),
             [&](PHINode &Phi) { return rolesOf(Phi) & Role::Cursor; }))
    return;
  SetVector<Instruction *> Found;
  auto Add = [&](Value *V) {
    if (auto *I = dyn_cast_or_null<Instruction>(V);
        I && Own.contains(I->getParent()))
      Found.insert(I);
  };
  for (BasicBlock *Block : Own.blocks())
    if (any_of(successors(Block),
               [&](BasicBlock *To) { return !Own.contains(To); }))
      Add(deciderOf(*Block->getTerminator()));
  for (size_t Next = 0; Next < Found.size(); ++Next) {
    Instruction &I = *Found[Next];
    const Cycle *Inner = Cycles.getCycle(I.getParent());
    // What an inner loop counts is for that loop to decide.
    if (Inner == &Own)
      Counters[&I] = &Loop;
    if (Inner == &Own || !isa<PHINode>(I) ||
        Inner->getHeader() != I.getParent())
      for_each(I.operand_values(), Add);
  }
}

FlowGraph::FlowGraph(Frames &Calls) : Calls(Calls) {}
FlowGraph::~FlowGraph() = default;

FlowGraph::Shape &FlowGraph::shapeOf(Frame &Owner) {
  if (auto Found = Shapes.find(&Owner); Found != Shapes.end())
    return *Found->second;
  Shape &New = *(Shapes[&Owner] = std::make_unique<Shape>(Owner, Calls));
  Function &Body = *Owner.Body;
  New.Carried.LiveFields.resize(Calls.Cursors.fields().size());
  if (Owner.Call) {
    New.Carried = {Owner.Call, Owner.Caller,
                   loopOf(*Owner.Caller, *Owner.Call->getParent()), false};
    describe(New.Carried, std::next(Owner.Call->getIterator()));
    erase_if(New.Carried.Inputs, [&](const ProgramPoint::Input &One) {
      return One.V == Owner.Call;
    });
  }
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&Body)) {
    unsigned Rank = New.Blocks.size();
    New.Blocks[Block] = {Rank, {}, BitVector(New.Carried.LiveFields.size())};
  }
  auto Visit = [&](Value &V) {
    if (!V.use_empty() && New.isPassed(V))
      New.markLive(V);
    if (Calls.rolesOf(V) & Role::HoldsCursor)
      New.Objects[&Calls.originOf(V)] = &V;
  };
  for_each(Body.args(), Visit);
  for_each(instructions(Body), Visit);
  New.markFields();
  New.Cycles.compute(Body);
  SmallVector<const Cycle *> All(New.Cycles.toplevel_cycles());
  for (size_t Next = 0; Next < All.size(); ++Next) {
    const Cycle *Around = All[Next]->getParentCycle();
    FrameLoop &Loop = Loops.emplace_back(FrameLoop{
        All[Next], &Owner, Around ? New.Loops[Around] : New.Carried.Loop});
    (Loop.Parent
         ? static_cast<SmallVectorImpl<FrameLoop *> &>(Loop.Parent->Children)
         : Outermost)
        .push_back(&Loop);
    New.Loops[All[Next]] = &Loop;
    New.findCounters(Loop);
    append_range(All, All[Next]->children());
  }
  return New;
}

FrameLoop *FlowGraph::loopOf(Frame &Owner, const BasicBlock &Block) {
  Shape &Own = shapeOf(Owner);
  const Cycle *Inner = Own.Cycles.getCycle(&Block);
  return Inner ? Own.Loops[Inner] : Own.Carried.Loop;
}

/// Fills in what is live before \p From, and the place in the order.
void FlowGraph::describe(ProgramPoint &New, BasicBlock::iterator From) {
  Shape &Own = shapeOf(*New.Owner);
  BasicBlock &Block = *New.At->getParent();
  const Shape::BlockFacts &Facts = Own.Blocks.find(&Block)->second;
  MapVector<Value *, bool> Live;
  New.LiveFields = Facts.FieldsOut;
  auto Add = [&](Value &V, bool IsCursor) {
    auto *I = dyn_cast<Instruction>(&V);
    if (!I || I->getParent() != &Block || From == Block.end() ||
        I->comesBefore(&*From))
      Live[&V] |= IsCursor;
  };
  for (auto [V, IsCursor] : Facts.LiveOut)
    Add(*V, IsCursor);
  unsigned Later = 0;
  for (Instruction &I : make_range(From, Block.end())) {
    ++Later;
    for (Use &Operand : I.operands())
      if (Own.isPassed(*Operand))
        Add(*Operand, Own.isCursorUse(Operand));
    for (unsigned Field : Calls.Cursors.fieldsReadBy(Calls.originOf(I)))
      New.LiveFields.set(Field);
  }
  New.Inputs = Own.Carried.Inputs;
  for (auto [V, IsCursor] : Live) {
    FrameLoop *Counted = Own.Counters.lookup(V);
    New.Inputs.push_back(
        {V, IsCursor,
         Counted && Counted->contains(New.Loop) ? Counted : nullptr});
  }
  New.LiveFields |= Own.Carried.LiveFields;
  for (unsigned Index : New.LiveFields.set_bits())
    for (Frame *One = New.Owner; One; One = One->Caller) {
      const CursorField &Field = Calls.Cursors.fields()[Index];
      if (Value *Object = shapeOf(*One).Objects.lookup(Field.Object))
        New.LocalFields.emplace_back(Object, Index);
    }

  New.Order = Own.Carried.Order;
  New.Gaps = Own.Carried.Gaps;
  SmallVector<FrameLoop *> Around;
  for (FrameLoop *One = New.Loop; One != Own.Carried.Loop; One = One->Parent)
    Around.push_back(One);
  for (FrameLoop *One : reverse(Around)) {
    New.Order.append(
        {Own.Blocks.find(One->Blocks->getHeader())->second.Rank, 0});
    New.Gaps.emplace_back(One, New.Order.size() - 1);
  }
  // A frame comes before the rest of its call's block.
  New.Order.append(
      {Facts.Rank, 2 * (INT_MAX - Later) + (From == New.At->getIterator())});
}

ProgramPoint &FlowGraph::pointAt(Frame &Owner, Instruction &At) {
  if (ProgramPoint *Found = ByInstruction.lookup(&At))
    return *Found;
  BasicBlock &Block = *At.getParent();
  FrameLoop *Loop = loopOf(Owner, Block);
  ProgramPoint &New = Points.emplace_back(
      ProgramPoint{&At, &Owner, Loop,
                   Loop && Loop->Blocks->getHeader() == &Block &&
                       &At == &*Block.getFirstNonPHIIt()});
  describe(New, At.getIterator());
  return *(ByInstruction[&At] = &New);
}

} // namespace calltailor
