#include "llvm-passes/specialize/NestedDescriptors.h"

#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/FunctionProperties.h"
#include "llvm-passes/support/Host.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace calltailor {

constexpr StringLiteral Guessed = "calltailor-guessed";

/// The load through \p Formal that starts its function, or null.
static LoadInst *firstLoadThrough(Argument &Formal) {
  for (Instruction &I : Formal.getParent()->getEntryBlock()) {
    auto *Load = dyn_cast<LoadInst>(&I);
    if (Load && Load->isSimple() && Load->getType()->isPointerTy() &&
        pointeeOf(*Load->getPointerOperand(), I.getDataLayout()).Base ==
            &Formal)
      return Load;
    if (I.mayHaveSideEffects() && !I.isLifetimeStartOrEnd())
      break;
  }
  return nullptr;
}

/// The one descriptor like \p Outer in the entries that \p Copy was made for.
static GlobalVariable *descriptorIn(const Specialization &Copy,
                                    const GlobalVariable &Outer) {
  const DataLayout &Layout = Outer.getDataLayout();
  SmallSetVector<GlobalVariable *, 2> Found;
  for (const ArgumentFact &Fact : Copy.Known.facts()) {
    if (Fact.Is != ArgumentFact::Kind::Value ||
        !Fact.C->getType()->isPointerTy())
      continue;
    Pointee At = pointeeOf(*Fact.C, Layout);
    auto *Table = dyn_cast<GlobalVariable>(At.Base);
    auto *Entries = dyn_cast_or_null<ConstantArray>(
        Table ? constantContentsOf(*Table) : nullptr);
    int64_t Size =
        Entries ? storeSize(Entries->getType()->getElementType(), Layout) : 0;
    Constant *Entry = Size > 0 && At.Offset >= 0
                          ? Entries->getAggregateElement(At.Offset / Size)
                          : nullptr;
    if (!isa_and_nonnull<ConstantStruct>(Entry))
      continue;
    for (Value *Field : Entry->operand_values())
      if (auto *Inner = dyn_cast<GlobalVariable>(Field);
          Inner && Inner->getValueType() == Outer.getValueType() &&
          constantContentsOf(*Inner))
        Found.insert(Inner);
  }
  return Found.size() == 1 ? Found.front() : nullptr;
}

static void addTest(CallInst &Call, Value &Object, LoadInst &Like,
                    GlobalVariable &Descriptor) {
  Call.addFnAttr(Attribute::get(Call.getContext(), Guessed));
  IRBuilder<> Builder(&Call);
  int64_t Offset =
      pointeeOf(*Like.getPointerOperand(), Call.getDataLayout()).Offset;
  Value *Held = Builder.CreateAlignedLoad(
      Like.getType(),
      Builder.CreateConstGEP1_64(Builder.getInt8Ty(), &Object, Offset),
      Like.getAlign());
  Instruction *Then = nullptr, *Else = nullptr;
  SplitBlockAndInsertIfThenElse(
      Builder.CreateICmpEQ(Held, &Descriptor), Call.getIterator(), &Then, &Else,
      MDBuilder(Call.getContext()).createLikelyBranchWeights());
  BasicBlock *After = Call.getParent();
  Instruction *Twin = Call.clone();
  Twin->insertInto(Then->getParent(), Then->getIterator());
  Call.moveBefore(*Else->getParent(), Else->getIterator());
  if (Call.use_empty())
    return;
  PHINode *Result = PHINode::Create(Call.getType(), 2, "", After->begin());
  Call.replaceAllUsesWith(Result);
  Result->addIncoming(Twin, Twin->getParent());
  Result->addIncoming(&Call, Call.getParent());
}

bool guessNestedDescriptors(const Specialization &Copy) {
  const DataLayout &Layout = Copy.function().getDataLayout();
  bool Changed = false;
  for (CallBase *Call : realCallsIn(Copy.function())) {
    Function *Callee = directCallee(*Call);
    const Specialization *Outer = Copy.Requester;
    while (Outer && Outer->Set->Original != Callee)
      Outer = Outer->Requester;
    if (!Outer || Copy.Set == Outer->Set || !isa<CallInst>(Call) ||
        Call->isMustTailCall() || isConvergent(*Call) ||
        Call->hasFnAttr(Guessed) || !callMatches(*Call, *Callee) ||
        checksAccesses(*Callee))
      continue;
    for (const ArgumentFact &Fact : Outer->Known.facts()) {
      LoadInst *Load =
          Fact.describesPointee()
              ? firstLoadThrough(*Outer->Set->Source->getArg(Fact.ArgNo))
              : nullptr;
      auto *Known = dyn_cast_or_null<GlobalVariable>(
          Load ? KnownBytes(*Fact.C, Layout)
                     .read(pointeeOf(*Load->getPointerOperand(), Layout).Offset,
                           Load->getType())
               : nullptr);
      GlobalVariable *Inner = Known && Known->getValueType()->isStructTy()
                                  ? descriptorIn(Copy, *Known)
                                  : nullptr;
      if (!Inner || !programUndefinedIfUndefOrPoison(Load))
        continue;
      addTest(cast<CallInst>(*Call), *Call->getArgOperand(Fact.ArgNo), *Load,
              *Inner);
      Changed = true;
      break;
    }
  }
  return Changed;
}

} // namespace calltailor
