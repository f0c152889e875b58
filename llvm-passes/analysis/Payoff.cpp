#include "llvm-passes/analysis/Payoff.h"

#include "common/Limits.h"
#include "llvm-passes/analysis/CharacterClasses.h"
#include "llvm-passes/analysis/CostModel.h"
#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/support/Calls.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace calltailor {

/// What code saves that asks for a constant in so many words.
constexpr double AskedFor = 1000;

bool mayGetBody(CallBase &Call, Host &Client) {
  Function *Callee = directCallee(Call);
  LibFunc Known = NotLibFunc;
  return Callee && Callee->isDeclaration() && isRealCall(Call) &&
         !Client.analyses()
              .getResult<TargetLibraryAnalysis>(*Call.getFunction())
              .getLibFunc(*Callee, Known);
}

static bool isWorthACopy(double Saved, const Function &F) {
  return Saved >= CostModel::Load &&
         Saved * limits::CopiedPerSaved >= F.getInstructionCount();
}

bool Payoffs::pays(Argument &Formal, bool IsData) {
  auto [Entry, IsNew] = Paying.try_emplace({&Formal, IsData});
  if (IsNew)
    Entry->second = isWorthACopy(of(Formal, IsData), *Formal.getParent());
  return Entry->second;
}

bool pointsToData(Constant &C) {
  auto *Global = C.getType()->isPointerTy()
                     ? dyn_cast<GlobalVariable>(getUnderlyingObject(&C))
                     : nullptr;
  return Global && constantContentsOf(*Global);
}

/// A loop that ends at a constant has a known count.
static bool isCounter(Value &V) {
  auto *Step = dyn_cast<BinaryOperator>(&V);
  auto *Phi = dyn_cast<PHINode>(
      Step && isa<Constant>(Step->getOperand(1)) ? Step->getOperand(0) : &V);
  Value *Start = nullptr, *Stride = nullptr;
  return Phi && matchSimpleRecurrence(Phi, Step, Start, Stride) &&
         isa<Constant>(Start);
}

/// What is likely to be constant too once \p U is, or null.
static Value *followerOf(Use &U, const SetVector<Value *> &Known, bool IsData) {
  auto &I = *cast<Instruction>(U.getUser());
  auto IsKnown = [&](Value *V) {
    return isa<Constant>(V) || Known.contains(V);
  };
  if (auto *Store =
          dyn_cast<StoreInst>(&I)) // Into a local object, such as an iterator.
    return U.getOperandNo() == 0 ? dyn_cast<AllocaInst>(getUnderlyingObject(
                                       Store->getPointerOperand()))
                                 : nullptr;
  if (isa<LoadInst>(I)) {
    Value *Base = getUnderlyingObject(U.get());
    auto *Table = dyn_cast<Constant>(Base);
    return !I.isVolatile() &&
                   (Table ? pointsToData(*Table)
                          : IsData || isa<AllocaInst, LoadInst>(Base))
               ? &I
               : nullptr;
  }
  if (I.getType()->isVoidTy() || I.mayHaveSideEffects())
    return nullptr;
  bool Follows =
      isa<PHINode>(I) || all_of(I.operands(), IsKnown) ||
      (isa<GetElementPtrInst>(I) &&
       (U.getOperandNo() == 0 || isCharacterTable(*I.getOperand(0)))) ||
      (isa<SelectInst>(I) && U.getOperandNo() > 0) ||
      (I.getType()->isIntegerTy(1) && !isa<CmpInst>(I)) ||
      (isa<ICmpInst>(I) && isCounter(*I.getOperand(1 - U.getOperandNo())));
  return Follows ? &I : nullptr;
}

double Payoffs::savedAt(Use &U, bool IsData) {
  auto *Call = dyn_cast<CallBase>(U.getUser());
  if (!Call || !Call->isArgOperand(&U) || isa<MemIntrinsic>(Call))
    return CostModel::savedBy(U);
  unsigned ArgNo = Call->getArgOperandNo(&U);
  if (Call->getIntrinsicID() == Intrinsic::is_constant)
    return AskedFor;
  Function *Callee = directCallee(*Call);
  Argument *Formal =
      Callee && callMatches(*Call, *Callee) && ArgNo < Callee->arg_size()
          ? Callee->getArg(ArgNo)
          : callbackParameter(*Call, ArgNo);
  if (!Formal)
    return 0;
  if (isDemanded(*Formal))
    return AskedFor;
  if (Client.awaitsLink() && mayGetBody(*Call, Client))
    return IsData ? CostModel::UnknownCall : CostModel::Load;
  if (Formal->getParent()->isDeclaration()) // As strlen is.
    return IsData && U->getType()->isPointerTy() && Call->onlyReadsMemory()
               ? CostModel::UnknownCall
               : 0;
  return Formal->getParent()->isInterposable()
             ? 0
             : of(*Formal,
                  IsData || isa<AllocaInst>(getUnderlyingObject(U.get())));
}

double Payoffs::of(Value &V, bool IsData) {
  // A recursion finds the 0 that is entered here.
  auto [Entry, IsNew] = Saved.try_emplace({&V, IsData}, 0);
  if (!IsNew || Depth >= limits::AccessCallDepth)
    return Entry->second;
  SaveAndRestore Deeper(Depth, Depth + 1);
  double Total = 0;
  SetVector<Value *> Known;
  Known.insert(&V);
  for (size_t Next = 0; Next < Known.size(); ++Next)
    for (Use &U : Known[Next]->uses()) {
      auto &I = *cast<Instruction>(U.getUser());
      Value *Follower = followerOf(U, Known, IsData);
      if (Follower)
        Known.insert(Follower);
      double Once = Follower && isa<LoadInst>(I) &&
                            !isa<AllocaInst>(getUnderlyingObject(U.get()))
                        ? CostModel::Load
                        : savedAt(U, IsData);
      if (Once == 0)
        continue;
      auto &Frequencies =
          Client.analyses().getResult<BlockFrequencyAnalysis>(*I.getFunction());
      Total += Once *
               static_cast<double>(
                   Frequencies.getBlockFreq(I.getParent()).getFrequency()) /
               static_cast<double>(Frequencies.getEntryFreq().getFrequency());
    }
  return Saved[{&V, IsData}] = Total;
}

} // namespace calltailor
