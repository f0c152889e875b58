#include "llvm-passes/evaluate/Prepare.h"

#include "common/IRMarks.h"
#include "common/Limits.h"
#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/evaluate/OutlineHandlers.h"
#include "llvm-passes/evaluate/Remainder.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/FunctionProperties.h"
#include "llvm-passes/support/Gate.h"
#include "llvm-passes/support/LabelTables.h"
#include "llvm-passes/support/LocalCopy.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CycleInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace calltailor {

static const Cycle *outermost(const Cycle *Loop) {
  while (Loop && Loop->getParentCycle())
    Loop = Loop->getParentCycle();
  return Loop;
}

SmallVector<GuardPlace, 0> placeGuards(Function &F,
                                       const CursorAnalysis &Cursors) {
  SmallPtrSet<Instruction *, 16> Dispatches;
  for (Instruction *One : Cursors.dispatches())
    if (One->getFunction() == &F)
      Dispatches.insert(One);
  SmallVector<GuardPlace, 0> Places;
  if (Dispatches.empty())
    return Places;
  CycleInfo Cycles;
  Cycles.compute(F);
  DominatorTree Dominators(F);
  // What a copy would hold if it stayed: all that comes only after a block.
  DenseMap<BasicBlock *, uint64_t> Behind;
  for (DomTreeNode *Node : post_order(Dominators.getRootNode()))
    if (DomTreeNode *Parent = Node->getIDom();
        Parent && outermost(Cycles.getCycle(Node->getBlock())) ==
                      outermost(Cycles.getCycle(Parent->getBlock()))) {
      uint64_t Size =
          Behind.lookup(Node->getBlock()) + Node->getBlock()->size();
      Behind[Parent->getBlock()] += Size;
    }

  SmallPtrSet<const Cycle *, 4> Steered, Guarded;
  for (DomTreeNode *Node : depth_first(Dominators.getRootNode())) {
    BasicBlock *Block = Node->getBlock();
    const Cycle *Loop = outermost(Cycles.getCycle(Block));
    for (Instruction &I : *Block) {
      if (!Loop || !Dispatches.contains(&I) ||
          !Cursors.isFetched(*deciderOf(I)))
        continue;
      Steered.insert(Loop);
      bool IsFirst = none_of(Places, [&](const GuardPlace &One) {
        return outermost(Cycles.getCycle(One.At->getParent())) == Loop &&
               Dominators.dominates(One.At->getParent(), Block);
      });
      if (Behind.lookup(Block) >= limits::SmallHelper &&
          (IsFirst || isa<SwitchInst, IndirectBrInst>(I))) {
        Places.push_back({&I, Guard::AtFetch});
        Guarded.insert(Loop);
      }
    }
  }
  bool Guesses = any_of(Cursors.fields(),
                        [](const CursorField &One) { return !One.Object; });
  for (Instruction &I : instructions(F)) {
    const Cycle *Loop = outermost(Cycles.getCycle(I.getParent()));
    if (returnsTwice(I) || isa<CallBrInst>(I)) {
      if (Steered.contains(Loop))
        Places.push_back({&I, Guard::Always});
    } else if (Guesses && isa<SwitchInst>(I) && Guarded.contains(Loop) &&
               Behind.lookup(I.getParent()) >= limits::SmallHelper &&
               none_of(Places,
                       [&](const GuardPlace &One) { return One.At == &I; })) {
      Places.push_back({&I, Guard::AfterLoss});
    }
  }
  return Places;
}

Function &Preparer::bodyOf(Function &F) const {
  Function *Body = Bodies.lookup(&F);
  return Body ? *Body : F;
}

static bool passesOnlyRunTimeValues(CallBase &Call, Function &Callee) {
  return hasDemand(Callee) &&
         none_of(zip(Callee.args(), Call.args()), [](auto Pair) {
           auto &[Formal, Actual] = Pair;
           return isDemanded(Formal) && isa<Constant, AllocaInst, Argument>(
                                            getUnderlyingObject(Actual));
         });
}

/// The calls that will run copies of \p F: those of the root, and those of
/// other marked functions that lead there, such as the instances of a template.
static size_t callsLeadingTo(Function &F, const DataFlow &Flows) {
  SmallSetVector<Function *, 8> Way, Entries;
  Way.insert(&F);
  Entries.insert(Flows.functions().front());
  for (size_t Next = 0; Next < Way.size(); ++Next) {
    for (CallBase *Call : Flows.callsOf(*Way[Next]))
      Way.insert(Call->getFunction());
    for (CallBase *Call : directCallsOf(*Way[Next]))
      if (hasDemand(*Call->getFunction()))
        Entries.insert(Call->getFunction());
  }
  size_t Count = 0;
  for (Function *Entry : Entries)
    Count += count_if(directCallsOf(*Entry), [&](CallBase *Call) {
      return !is_contained(Flows.functions(), Call->getFunction()) &&
             !passesOnlyRunTimeValues(*Call, *Entry);
    });
  return Count;
}

/// What a scan by words asks of the address of the data.
static Align alignmentTestedIn(const DataFlow &Flows) {
  Align Most;
  for (Function *F : Flows.functions())
    for (Instruction &I : instructions(*F)) {
      using namespace PatternMatch;
      Value *Pointer = nullptr;
      const APInt *Mask = nullptr;
      if (match(&I, m_And(m_PtrToInt(m_Value(Pointer)), m_LowBitMask(Mask))) &&
          Mask->ult(limits::ScannedBytes) &&
          Flows.of(*Pointer).is(Flow::IntoMarked))
        Most = std::max(Most, Align(Mask->getZExtValue() + 1));
    }
  return Most;
}

Align Preparer::prepare(Function &Root, ArrayRef<unsigned> Positions,
                        ArrayRef<Constant *> Sample) {
  if (Positions.empty() || Root.hasMinSize())
    return {};
  auto [Entry, IsNew] =
      Seen.try_emplace({&Root, SmallVector<unsigned>(Positions)});
  if (!IsNew)
    return Entry->second;
  Premises Given;
  for (unsigned Position : Positions)
    Given.Data.insert(Root.getArg(Position));
  auto Itself = [](Function &F) -> Function & { return F; };
  DataFlow Flows(Root, Given, Client, Itself, /*AllConstantsAreData=*/false,
                 Sample);
  CursorAnalysis Cursors(Flows);
  for (Function *F : Flows.functions()) {
    if (Bodies.contains(F) || hasGuards(*F) || !Client.mayInline(*F))
      continue;
    SmallVector<GuardPlace, 0> Places = placeGuards(*F, Cursors);
    CursorMoves Shared;
    if (!isHandler(*F) && !Client.readsProgramMemory() && hasCycle(*F) &&
        (SharesAll || callsLeadingTo(*F, Flows) > limits::InLineCalls) &&
        !whyNot(Transformation::Share, *F))
      Shared = CursorMoves(*F, Cursors);
    if ((!Places.empty() || !Shared.Dispatches.empty()) && mayHaveRemainder(*F))
      makeBody(*F, Places, Shared);
  }
  return Entry->second = alignmentTestedIn(Flows);
}

void Preparer::makeBody(Function &F, ArrayRef<GuardPlace> Places,
                        const CursorMoves &Shared) {
  std::string Name = (F.getName().split(CopySuffix).first + CopySuffix).str();
  ValueToValueMapTy Map;
  Function &Body = *makeLocalCopy(F, F.getName() + CopySuffix, Map);
  Bodies[&F] = &Body;
  // A computed goto is about to become a switch, at the end of the same block.
  SmallVector<WeakVH> Twins;
  for (const GuardPlace &One : Places)
    Twins.emplace_back(
        Map[isa<IndirectBrInst>(One.At) ? cast<Value>(One.At->getParent())
                                        : One.At]);
  replaceIndirectBranches(Body, Map);
  if (!Shared.Dispatches.empty())
    append_range(Parts, outlineHandlers(Body, Shared.mappedBy(Map), SharesAll,
                                        Name + ".handler"));
  SmallVector<GuardPlace, 0> Left;
  for (auto [One, Twin] : zip_equal(Places, Twins))
    if (auto *Block = dyn_cast_or_null<BasicBlock>(Twin))
      Left.push_back({Block->getTerminator(), One.Kind});
    else if (Twin)
      Left.push_back({cast<Instruction>(Twin), One.Kind});
  Parts.push_back(outlineFallback(Body, Left, Name + ".general"));
}

void Preparer::adopt(Function &F) {
  Bodies[&F] = makeLocalCopy(F, F.getName() + CopySuffix);
  removeGuards(F);
}

/// A handler is copied only once, so LLVM need not optimize it.
static void keepOnlyName(Function &Handler, Host &Client) {
  IRBuilder<>(clearBody(Handler)).CreateUnreachable();
  Client.invalidate(Handler);
}

SmallVector<Function *>
Preparer::finish(function_ref<bool(Function &)> HasCopies) {
  Module *M = Bodies.empty() ? nullptr : Bodies.back().second->getParent();
  auto Erase = [&](Function &F) {
    Client.analyses().clear(F, "");
    F.eraseFromParent();
  };
  Spares.clear();
  for (auto [Original, Body] : Bodies.takeVector())
    Erase(*Body);
  Seen.clear();
  SmallVector<Function *> Used;
  // A fallback comes after the handlers that it calls.
  for (Value *One : reverse(Parts))
    if (One && !One->use_empty())
      Used.push_back(cast<Function>(One));
    else if (One && HasCopies && HasCopies(cast<Function>(*One)))
      keepOnlyName(cast<Function>(*One), Client);
    else if (One)
      Erase(cast<Function>(*One));
  Parts.clear();
  if (Function *Test = M ? M->getFunction(GuardName) : nullptr;
      Test && Test->use_empty())
    Test->eraseFromParent();
  return Used;
}

} // namespace calltailor
