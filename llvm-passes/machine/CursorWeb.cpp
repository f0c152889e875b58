#include "llvm-passes/machine/CursorWeb.h"

#include "common/IRMarks.h"
#include "common/Limits.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/CycleInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace calltailor {

using ValueSet = SmallSetVector<Value *, 16>;

/// The addresses of the loads that \p Dispatch decodes.
static ValueSet fetchesOf(SwitchInst &Dispatch) {
  ValueSet Parts, Addresses;
  Parts.insert(Dispatch.getCondition());
  for (size_t Next = 0; Next < Parts.size(); ++Next) {
    auto *I = dyn_cast<Instruction>(Parts[Next]);
    if (auto *Load = dyn_cast_or_null<LoadInst>(I)) {
      auto *Element = dyn_cast<GetElementPtrInst>(Load->getPointerOperand());
      if (Element && isa<Constant>(Element->getPointerOperand()))
        Parts.insert(Element->idx_begin(), Element->idx_end());
      else
        Addresses.insert(Load->getPointerOperand());
    } else if (isa_and_nonnull<CastInst, BinaryOperator, FreezeInst, PHINode>(
                   I)) {
      Parts.insert(I->value_op_begin(), I->value_op_end());
    }
  }
  return Addresses;
}

/// The pointers that \p V is a step from, or a choice among.
static SmallVector<Value *, 4> inputsOf(Value &V) {
  if (auto *Step = dyn_cast<GetElementPtrInst>(&V))
    return {Step->getPointerOperand()};
  if (auto *Choice = dyn_cast<SelectInst>(&V))
    return {Choice->getTrueValue(), Choice->getFalseValue()};
  if (isa<PHINode, FreezeInst>(V))
    return SmallVector<Value *, 4>(cast<User>(V).operand_values());
  return {};
}

static ValueSet allInputsOf(ValueSet Found) {
  for (size_t Next = 0; Next < Found.size(); ++Next)
    for (Value *Input : inputsOf(*Found[Next]))
      Found.insert(Input);
  return Found;
}

static ValueSet allInputsOf(Value &V) {
  ValueSet Start;
  Start.insert(&V);
  return allInputsOf(std::move(Start));
}

/// Whether \p V comes from a marked pointer, by at most so many \p Loads.
static bool comesFromMark(Value &V, unsigned Loads) {
  return any_of(allInputsOf(V), [&](Value *Input) {
    if (auto *Arg = dyn_cast<Argument>(Input))
      return marks::countsByFrozenData(*Arg);
    auto *Load = dyn_cast<LoadInst>(Input);
    return Load && Loads > 0 &&
           comesFromMark(*Load->getPointerOperand(), Loads - 1);
  });
}

static bool isInLoop(Value &V, const CycleInfo &Cycles) {
  return Cycles.getCycle(cast<Instruction>(V).getParent()) != nullptr;
}

static bool storesMark(Function &F) {
  return any_of(instructions(F), [](Instruction &I) {
    return isa<StoreInst>(I) && comesFromMark(*I.getOperand(0), 0);
  });
}

/// Whether one of \p Inputs is read from a state, or anew while the loop runs.
static bool isReloaded(Function &F, const ValueSet &Inputs,
                       const CycleInfo &Cycles) {
  bool IsMarked = storesMark(F) ||
                  any_of(Inputs, [](Value *V) { return comesFromMark(*V, 0); });
  return none_of(Inputs, IsaPred<InvokeInst>) && any_of(Inputs, [&](Value *V) {
           return isa<LoadInst, CallInst>(V) &&
                  ((IsMarked && isInLoop(*V, Cycles)) ||
                   comesFromMark(*V, limits::StateLoads));
         });
}

/// The operand by which \p Merge sets the cursor back to one from before the
/// loop. LLVM makes that of a reload which always gives the same.
static Value *restartOf(Instruction &Merge, const CycleInfo &Cycles,
                        const DominatorTree &Dominators) {
  for (Use &Input : Merge.operands()) {
    auto *Phi = dyn_cast<PHINode>(&Merge);
    if (Input->getType()->isPointerTy() &&
        Cycles.getCycle(Phi ? Phi->getIncomingBlock(Input)
                            : Merge.getParent()) &&
        (isa<Argument>(Input) ||
         (isa<Instruction>(Input) && !isInLoop(*Input, Cycles) &&
          Dominators.dominates(Input.get(), &Merge))))
      return Input;
  }
  return nullptr;
}

/// For a cursor that stays in a register. Empty for any other.
static SmallVector<CursorWeb::Source, 0> sourcesOf(Function &F, ValueSet Web,
                                                   const ValueSet &AllInputs,
                                                   const CycleInfo &Cycles) {
  DominatorTree Dominators(F);
  // A step that is its own input carries the cursor around the loop.
  SmallPtrSet<Value *, 16> Steps;
  for (Value *V : AllInputs)
    if (isa<GetElementPtrInst>(V) &&
        allInputsOf(*inputsOf(*V).front()).contains(V))
      Steps.insert(V);
  SmallVector<CursorWeb::Source, 0> Sources;
  unsigned Reloads = 0;
  for (size_t Next = 0; Next < Web.size(); ++Next) {
    auto *I = dyn_cast<Instruction>(Web[Next]);
    if (!I || isa<AllocaInst>(I))
      continue;
    SmallVector<Value *, 4> Inputs = inputsOf(*I);
    auto *Step = dyn_cast<GetElementPtrInst>(I);
    if (Step && !Step->hasAllConstantIndices()) {
      // Otherwise its base is the start of the program, and no cursor.
      if (none_of(allInputsOf(*Inputs.front()),
                  [&](Value *V) { return Steps.contains(V); }))
        Inputs.clear();
      Sources.push_back(
          {I, isInLoop(*I, Cycles) ? Pin::Jump : Pin::Reload, !Inputs.empty()});
    } else if (isa<PHINode, SelectInst>(I)) {
      Value *Start = restartOf(*I, Cycles, Dominators);
      Sources.push_back({I, Start ? Pin::Jump : Pin::Merge, false, Start});
    } else if (Inputs.empty()) {
      Sources.push_back({I, Pin::Reload});
      ++Reloads;
    }
    Web.insert(Inputs.begin(), Inputs.end());
  }
  if (Reloads > limits::MachineReloads ||
      none_of(Web, [&](Value *V) { return Steps.contains(V); }))
    Sources.clear();
  return Sources;
}

static std::optional<CursorWeb> webOf(SwitchInst &Dispatch,
                                      const CycleInfo &Cycles) {
  ValueSet Fetches = fetchesOf(Dispatch), Inputs = allInputsOf(Fetches);
  if (!isReloaded(*Dispatch.getFunction(), Inputs, Cycles))
    return std::nullopt;
  CursorWeb Found{&Dispatch,
                  sourcesOf(*Dispatch.getFunction(), Fetches, Inputs, Cycles),
                  SmallVector<Value *, 0>(Inputs.getArrayRef())};
  // The loops that only the other jumps close are entered by way of these.
  unsigned Jumps = 0;
  for (CursorWeb::Source &One : Found.Sources)
    if (One.Is == Pin::Jump && One.IsRelative && ++Jumps > limits::MachineJumps)
      One.Is = Pin::Merge;
  if (Found.Sources.empty())
    for (Value *Address : make_filter_range(Fetches, IsaPred<Instruction>))
      Found.Sources.push_back({cast<Instruction>(Address), Pin::Step});
  if (Found.Sources.empty())
    return std::nullopt;
  return Found;
}

std::optional<CursorWeb> findCursorWeb(Function &F) {
  CycleInfo Cycles;
  Cycles.compute(F);
  SmallVector<SwitchInst *> Switches;
  for (BasicBlock &Block : F)
    if (auto *One = dyn_cast<SwitchInst>(Block.getTerminator());
        One && One->getNumCases() > 1 && Cycles.getCycle(&Block))
      Switches.push_back(One);
  auto *Largest = max_element(Switches, [](SwitchInst *A, SwitchInst *B) {
    return A->getNumCases() < B->getNumCases();
  });
  return Largest != Switches.end() ? webOf(**Largest, Cycles) : std::nullopt;
}

} // namespace calltailor
