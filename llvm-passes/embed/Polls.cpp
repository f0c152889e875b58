#include "llvm-passes/embed/Polls.h"

#include "common/IRMarks.h"
#include "llvm-passes/analysis/KnownBytes.h"
#include "llvm-passes/embed/KeyWords.h"
#include "llvm-passes/evaluate/CursorAnalysis.h"
#include "llvm-passes/evaluate/Liveness.h"
#include "llvm-passes/evaluate/StrayPointers.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/LabelTables.h"
#include "llvm-passes/support/LocalCopy.h"
#include "llvm-passes/support/StackFrame.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace calltailor {

const SCEV *likelyTurnsOf(const Loop &L, ScalarEvolution &Evolution) {
  SmallVector<const SCEVPredicate *, 4> Assumed;
  return Evolution.getPredicatedBackedgeTakenCount(&L, Assumed);
}

bool isCountedAhead(const Loop &L, FunctionAnalysisManager &Analyses) {
  auto &Evolution =
      Analyses.getResult<ScalarEvolutionAnalysis>(*L.getHeader()->getParent());
  // Beside a call or a division, a poll costs nothing.
  bool IsSlow = any_of(L.blocks(), [](BasicBlock *Block) {
    return any_of(*Block, [](Instruction &I) {
      return isRealCall(I) ||
             (I.isIntDivRem() && !isa<Constant>(I.getOperand(1)));
    });
  });
  return L.isInnermost() && !IsSlow && L.getLoopPredecessor() &&
         isa<BranchInst, SwitchInst>(L.getLoopPredecessor()->getTerminator()) &&
         !isa<SCEVCouldNotCompute>(likelyTurnsOf(L, Evolution));
}

namespace {

class Placer {
public:
  Placer(Function &F, const CursorAnalysis &Cursors,
         FunctionAnalysisManager &Analyses)
      : F(F), Cursors(Cursors), Analyses(Analyses) {
    Cycles.compute(F);
  }

  void findPlaces();
  void findKeyValues();

  /// A poll goes to the start of each.
  SetVector<BasicBlock *> Blocks;
  SmallPtrSet<const Value *, 16> KeyValues;

private:
  void addJumps(PHINode &Cursor, const Cycle &Around,
                SetVector<BasicBlock *> &Into);

  Function &F;
  const CursorAnalysis &Cursors;
  FunctionAnalysisManager &Analyses;
  CycleInfo Cycles;
  /// The cycles whose polls are where the cursor jumps.
  SmallPtrSet<const Cycle *, 4> Jumping;
};

} // namespace

/// \p V without the constant steps forward that it has taken.
static Value *beforeSteps(Value *V, const DataLayout &Layout) {
  using namespace PatternMatch;
  for (Value *From = nullptr; match(V, m_Add(m_Value(From), m_NonNegative())) ||
                              match(V, m_ZExtOrSExt(m_Value(From))) ||
                              match(V, m_Trunc(m_Value(From)));)
    V = From;
  if (!V->getType()->isPointerTy())
    return V;
  auto [Base, Offset] = splitOffset(*V, Layout);
  return Offset >= 0 ? Base : V;
}

/// An interpreted loop must pass a block where the cursor does more than step
/// on. These run seldom, and the cursor has few values there.
void Placer::addJumps(PHINode &Cursor, const Cycle &Around,
                      SetVector<BasicBlock *> &Into) {
  SmallSetVector<PHINode *, 8> Merges;
  Merges.insert(&Cursor);
  for (size_t Next = 0; Next < Merges.size(); ++Next)
    for (auto [Incoming, From] :
         zip_equal(Merges[Next]->incoming_values(), Merges[Next]->blocks())) {
      if (!Around.contains(From))
        continue;
      auto *Earlier =
          dyn_cast<PHINode>(beforeSteps(Incoming, F.getDataLayout()));
      if (Earlier && Around.contains(Earlier->getParent()))
        Merges.insert(Earlier);
      else
        Into.insert(From);
    }
}

void Placer::findPlaces() {
  LoopInfo &Loops = Analyses.getResult<LoopAnalysis>(F);
  for (const Cycle *Outer : Cycles.toplevel_cycles()) {
    if (Loop *Natural = Loops.getLoopFor(Outer->getHeader());
        Natural && isCountedAhead(*Natural, Analyses))
      continue;
    SetVector<BasicBlock *> Jumps;
    bool CoversAll = false;
    for (const Cycle *One : depth_first(Outer))
      for (PHINode &Phi : One->getHeader()->phis())
        if (Cursors.rolesOf(Phi) & Role::Cursor) {
          addJumps(Phi, *One, Jumps);
          CoversAll |= One == Outer && !Jumps.empty();
        }
    if (!Jumps.empty() && Blocks.size() + Jumps.size() <= limits::PollPlaces) {
      Blocks.set_union(Jumps);
      Jumping.insert(Outer);
    } else {
      CoversAll = false;
    }
    if (!CoversAll)
      Blocks.insert(Outer->getHeader());
  }
  Blocks.remove_if([](BasicBlock *One) { return One->isEHPad(); });
}

/// A copy runs only for the very values of its key. So any choice is right, if
/// each pointer lies within its own object.
void Placer::findKeyValues() {
  for (Argument &Arg : make_filter_range(F.args(), marks::isKey)) {
    std::optional<marks::StructKey> Struct = marks::structKeyOf(Arg);
    if (!Struct || !Struct->IsInMemory)
      KeyValues.insert(&Arg);
  }
  auto IsKey = [&](Value *V) {
    return isa<Constant>(V) || KeyValues.contains(V);
  };
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    for (Instruction &I : *Block) {
      const Flow &May = Cursors.Flows.of(I);
      bool IsCursor = Jumping.contains(Cycles.getTopLevelParentCycle(Block)) &&
                      May.is(Flow::Known) && May.Locations.empty() &&
                      ((Cursors.rolesOf(I) & (Role::Cursor | Role::Fetch)) ||
                       May.is(DataPointer));
      bool IsDerived = false;
      if (auto *Load = dyn_cast<LoadInst>(&I)) {
        auto *Object = dyn_cast<Argument>(
            splitOffset(*Load->getPointerOperand(), F.getDataLayout()).first);
        IsDerived =
            (Object && marks::isKey(*Object) && !KeyValues.contains(Object)) ||
            (KeyValues.contains(Load->getPointerOperand()) &&
             !Cycles.getCycle(Block));
      } else if (!I.mayReadOrWriteMemory() && !isa<PHINode, AllocaInst>(I)) {
        IsDerived = all_of(I.operand_values(), IsKey);
      }
      if ((IsCursor || IsDerived) &&
          !(I.getType()->isPointerTy() &&
            mayStray(I, Analyses.getResult<DominatorTreeAnalysis>(F))))
        KeyValues.insert(&I);
    }
}

static void markKey(Remainder &Rest,
                    const SmallPtrSetImpl<const Value *> &KeyValues) {
  for (Argument &Arg : Rest.Body->args()) {
    auto Actual = [&](const Remainder::Entrance &One) {
      return One.Arguments[Arg.getArgNo()];
    };
    const auto *Keyed =
        find_if(Rest.Entrances, [&](const Remainder::Entrance &One) {
          return Arg.getArgNo() == 0 || KeyValues.contains(Actual(One));
        });
    if (Keyed == Rest.Entrances.end() || wordsFor(Arg) == 0)
      continue;
    auto *Original = dyn_cast<Argument>(Actual(*Keyed));
    LLVMContext &Context = Arg.getContext();
    Arg.addAttr(Attribute::get(Context, marks::SourceName,
                               Original ? marks::parameterName(*Original)
                               : Arg.getArgNo() == 0 ? "place"
                                                     : "local"));
    if (std::optional<marks::StructKey> Struct =
            Original ? marks::structKeyOf(*Original) : std::nullopt)
      marks::setStructKey(Arg, *Struct);
    else
      Arg.addAttr(Attribute::get(Context, marks::Jit, marks::ByAddress));
    for (Remainder::Entrance &One : Rest.Entrances)
      if (isa<PoisonValue>(Actual(One)))
        One.Arguments[Arg.getArgNo()] = Constant::getNullValue(Arg.getType());
  }
}

/// Only the kind of each field matters, so \p F stands for any address.
static Premises premisesOf(Function &F) {
  Premises Given;
  for (Argument &Arg : make_filter_range(F.args(), marks::isKey)) {
    std::optional<marks::StructKey> Struct = marks::structKeyOf(Arg);
    if (!Struct || !Struct->IsInMemory) {
      if (Arg.getType()->isPointerTy())
        Given.Data.insert(&Arg);
      continue;
    }
    KnownBytes Bytes(Struct->Size, F.getDataLayout(), F.getContext());
    for (const marks::KeyField &One : Struct->Fields)
      if (One.Is == marks::KeyField::Data)
        Bytes.write(One.Offset, F);
    Given.Arguments[&Arg].Bytes = Bytes.toConstant();
  }
  return Given;
}

Polls placePolls(Function &F, Host &Client) {
  Client.invalidate(F);
  Premises Given = premisesOf(F);
  auto Itself = [](Function &Callee) -> Function & { return Callee; };
  DataFlow Flows(F, Given, Client, Itself, /*AllConstantsAreData=*/false);
  CursorAnalysis Cursors(Flows);
  Placer Found(F, Cursors, Client.analyses());
  Found.findPlaces();
  Found.findKeyValues();

  SmallPtrSet<BasicBlock *, 32> WithLabel;
  for (Instruction *Label : labelValuesOf(F)) {
    set_union(WithLabel, blocksLiveInto(*Label));
    if (isa<PHINode>(Label))
      WithLabel.insert(Label->getParent());
  }
  Polls All;
  SmallVector<Instruction *> Movable;
  for (BasicBlock *Block : Found.Blocks) {
    All.Places.push_back(
        &*find_if(make_range(Block->getFirstInsertionPt(), Block->end()),
                  [](Instruction &I) { return !I.isLifetimeStartOrEnd(); }));
    if (!WithLabel.contains(Block))
      Movable.push_back(All.Places.back());
  }
  if (!Movable.empty() && mayHaveRemainder(F))
    All.Rest = outlineRemainder(F, Movable, F.getName() + CopySuffix + ".rest");
  if (All.Rest.Body)
    markKey(All.Rest, Found.KeyValues);
  // A copy that knew only the place would gain nothing.
  if (All.Rest.Body && count_if(All.Rest.Body->args(), marks::isKey) < 2)
    std::exchange(All.Rest, {}).Body->eraseFromParent();
  Client.invalidate(F);
  return All;
}

} // namespace calltailor
