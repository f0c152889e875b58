#include "runtime/engine/RoundingMode.h"

#include "common/Limits.h"
#include "llvm-passes/analysis/Rounding.h"
#include "llvm-passes/support/Calls.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace calltailor::jit {

constexpr StringLiteral Purpose = "rounded at run time";

/// Under -ffast-math any result may differ between two compiles.
static bool obeysMode(const Instruction &I) {
  return rounds(I) && !(isa<FPMathOperator>(I) &&
                        (I.hasAllowReassoc() || I.hasApproxFunc()));
}

static bool anyInstruction(Module &M, bool (*Holds)(const Instruction &)) {
  return any_of(M, [&](Function &F) { return any_of(instructions(F), Holds); });
}

bool dependsOnMode(Module &M) { return anyInstruction(M, obeysMode); }

void keepSubnormals(Module &M) {
  constexpr StringLiteral Mode = "denormal-fp-math";
  for (Function &F : M)
    if (!F.isDeclaration() && !F.hasFnAttribute(Mode))
      F.addFnAttr(Mode, DenormalMode::getDynamic().str());
}

static bool mayChangeMode(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || !I.mayWriteToMemory() || Call->doesNotReturn() || rounds(I) ||
      isa<MemIntrinsic>(I) || isAssumeLikeIntrinsic(&I))
    return false;
  const Function *Callee = Call->getCalledFunction();
  return !Callee || Callee->isDeclaration();
}

Value *roundsOtherwise(IRBuilderBase &Builder) {
  constexpr unsigned RoundingControl = 0x6000;
  Value *Status = Builder.CreateAlloca(Builder.getInt32Ty());
  Builder.CreateIntrinsic(Builder.getVoidTy(), Intrinsic::x86_sse_stmxcsr,
                          {Status});
  return Builder.CreateIsNotNull(Builder.CreateAnd(
      Builder.CreateLoad(Builder.getInt32Ty(), Status), RoundingControl));
}

static bool scales(const Value &V) {
  return isa<BinaryOperator>(V) &&
         is_contained({Instruction::FMul, Instruction::FDiv},
                      cast<BinaryOperator>(V).getOpcode());
}

static void fence(Use &Operand) {
  IRBuilder<> Builder(cast<Instruction>(Operand.getUser()));
  Type *Ty = Operand->getType();
  if (Ty->isFPOrFPVectorTy()) {
    CallInst *Fence = Builder.CreateArithmeticFence(Operand, Ty);
    // So that it does not keep its operation in a loop.
    Fence->getCalledFunction()->setSpeculatable();
    Operand.set(Fence);
  } else if (Ty->isIntegerTy(32) || Ty->isIntegerTy(64)) {
    Operand.set(createIdentity(Builder, *Operand, Purpose));
  }
}

void fenceRounding(Function &F) {
  for (Instruction &I : instructions(F)) {
    if (!obeysMode(I))
      continue;
    fence(I.getOperandUse(0));
    if (scales(I) && !isa<Constant>(I.getOperand(1)))
      fence(I.getOperandUse(1));
  }
}

void fenceRounding(Module &M) {
  if (anyInstruction(M, mayChangeMode))
    for (Function &F : M)
      fenceRounding(F);
}

void fenceUnfolded(Module &M) {
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (isa<BinaryOperator, FCmpInst>(I) && isa<FPMathOperator>(I) &&
          all_of(I.operand_values(), IsaPred<Constant>))
        for_each(I.operands(), fence);
}

/// The operand behind a fence, or \p V itself.
static Value *unfenced(Value *V) {
  auto *Fence = dyn_cast<IntrinsicInst>(V);
  Value *Inner = Fence && Fence->getIntrinsicID() == Intrinsic::arithmetic_fence
                     ? Fence->getArgOperand(0)
                     : operandOfIdentity(*V, Purpose);
  return Inner ? unfenced(Inner) : V;
}

bool foldExactOperations(Function &F) {
  bool Folded = false;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    for (Instruction &I : make_early_inc_range(*Block)) {
      if (!obeysMode(I) || isa<InvokeInst>(I))
        continue;
      SmallVector<Constant *, 4> Operands;
      for (Value *Operand : I.operands())
        Operands.push_back(dyn_cast<Constant>(unfenced(Operand)));
      if (Constant *Result = is_contained(Operands, nullptr)
                                 ? nullptr
                                 : foldIfExact(I, Operands)) {
        I.replaceAllUsesWith(Result);
        I.eraseFromParent();
        Folded = true;
      }
    }
  return Folded;
}

void keepRoundingInPlace(Function &F) {
  df_iterator_default_set<BasicBlock *> AfterChange;
  for (BasicBlock &Block : F)
    if (any_of(Block, mayChangeMode))
      for (BasicBlock *Reached : depth_first_ext(&Block, AfterChange))
        std::ignore = Reached;
  for (Instruction &I : instructions(F)) {
    if (!obeysMode(I) || !AfterChange.contains(I.getParent()) ||
        !all_of(I.operand_values(),
                [](Value *V) { return isa<Constant>(unfenced(V)); }))
      continue;
    Value *X = unfenced(I.getOperand(0));
    IRBuilder<> Builder(&F.getEntryBlock().front());
    Value *Slot = Builder.CreateAlloca(X->getType());
    Builder.SetInsertPoint(&I);
    Builder.CreateStore(X, Slot);
    I.setOperand(0,
                 Builder.CreateLoad(X->getType(), Slot, /*isVolatile=*/true));
  }
}

/// Whether no optimization can make \p I a constant, whatever its operands are.
static bool isInput(const Instruction &I) {
  if (isRealCall(I))
    return !rounds(I);
  const auto *Load = dyn_cast<LoadInst>(&I);
  if (!Load)
    return false;
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Load->getPointerOperand(), Objects);
  return all_of(Objects, [](const Value *Object) {
    const auto *Variable = dyn_cast<GlobalVariable>(Object);
    return isa<Argument>(Object) || (Variable && !Variable->isConstant());
  });
}

/// Whether the passes that are left may write out the turns of \p Phi's loop.
static bool mayBeWrittenOut(const PHINode &Phi,
                            FunctionAnalysisManager &Analyses) {
  auto &F = const_cast<Function &>(*Phi.getFunction());
  Loop *Around =
      Analyses.getResult<LoopAnalysis>(F).getLoopFor(Phi.getParent());
  if (!Around || Around->getHeader() != Phi.getParent())
    return true;
  unsigned Turns = Analyses.getResult<ScalarEvolutionAnalysis>(F)
                       .getSmallConstantMaxTripCount(Around);
  return Turns > 0 && Turns <= limits::UnrolledTurns;
}

/// The instructions that LLVM may yet find constant, on some path or in some
/// turn of a loop.
static DenseSet<const Value *>
mayBecomeConstant(Function &F, FunctionAnalysisManager &Analyses) {
  DenseSet<const Value *> Found;
  auto IsFound = [&](const Value *V) {
    return isa<Constant, InlineAsm>(V) || Found.contains(V);
  };
  SmallVector<const Instruction *> Pending(make_pointer_range(instructions(F)));
  while (!Pending.empty()) {
    const Instruction &I = *Pending.pop_back_val();
    const auto *Phi = dyn_cast<PHINode>(&I);
    bool Folds = Phi ? any_of(I.operand_values(), IsFound) &&
                           mayBeWrittenOut(*Phi, Analyses)
                 : isa<SelectInst>(I)
                     ? any_of(drop_begin(I.operand_values()), IsFound)
                     : all_of(I.operand_values(), IsFound);
    if (Folds && !isInput(I) && Found.insert(&I).second)
      for (const User *U : I.users())
        Pending.push_back(cast<Instruction>(U));
  }
  return Found;
}

/// Whether LLVM could move a later minus sign into \p Factor, and so round the
/// product the other way.
static bool mayTakeSign(Use &Factor) {
  auto *Number = dyn_cast<Constant>(unfenced(Factor));
  if (!Number || Number->hasExactInverseFP() || !scales(*Factor.getUser()))
    return false;
  SmallSetVector<Value *, 8> Products;
  Products.insert(Factor.getUser());
  for (size_t Next = 0; Next < Products.size(); ++Next)
    for (Use &U : Products[Next]->uses()) {
      auto &I = *cast<Instruction>(U.getUser());
      if (I.getOpcode() == Instruction::FNeg ||
          (I.getOpcode() == Instruction::FSub && U.getOperandNo() == 1))
        return true;
      if (scales(I) || unfenced(&I) != &I ||
          isa<PHINode, SelectInst, FPExtInst, FPTruncInst>(I))
        Products.insert(&I);
    }
  return false;
}

void removeNeedlessFences(Function &F, FunctionAnalysisManager &Analyses) {
  if (none_of(instructions(F), obeysMode))
    return;
  DenseSet<const Value *> Doubted = mayBecomeConstant(F, Analyses);
  SmallVector<WeakTrackingVH> Fences;
  for (Instruction &I : instructions(F))
    if (obeysMode(I) && !Doubted.contains(&I))
      for (Use &Operand : I.operands())
        if (unfenced(Operand) != Operand && !mayTakeSign(Operand)) {
          Fences.push_back(Operand.get());
          Operand.set(unfenced(Operand));
        }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Fences);
}

} // namespace calltailor::jit
