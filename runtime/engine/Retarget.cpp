#include "runtime/engine/Retarget.h"

#include "llvm-passes/analysis/ConstantFolder.h"
#include "llvm-passes/support/ApproximateMath.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;

namespace calltailor::jit {

/// Whether the registers that a call uses or keeps depend on the features.
static bool dependsOnFeatures(FunctionType &Type, CallingConv::ID Convention) {
  auto IsWide = [](llvm::Type *Ty, auto &Self) -> bool {
    return Ty->isVectorTy()
               ? Ty->getPrimitiveSizeInBits() > 128 ||
                     Ty->getScalarSizeInBits() < 8 ||
                     Ty->isPtrOrPtrVectorTy() ||
                     Ty->getScalarType()->is16bitFPTy()
               : any_of(
                     Ty->subtypes(),
                     [&](llvm::Type *Part) { return Self(Part, Self); });
  };
  return IsWide(&Type, IsWide) ||
         !is_contained({CallingConv::C, CallingConv::Fast, CallingConv::Cold,
                        CallingConv::Tail, CallingConv::PreserveMost,
                        CallingConv::PreserveNone},
                       Convention);
}

static bool mustKeepFeatures(Function &F) {
  return F.hasFnAttribute(Attribute::StrictFP) ||
         dependsOnFeatures(*F.getFunctionType(), F.getCallingConv()) ||
         any_of(instructions(F), [](Instruction &I) {
           auto *Call = dyn_cast<CallBase>(&I);
           return Call && !isa<IntrinsicInst>(I) &&
                  dependsOnFeatures(*Call->getFunctionType(),
                                    Call->getCallingConv());
         });
}

static void forbidFusing(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (!isa<FPMathOperator>(I))
      continue;
    I.setHasAllowContract(false);
    auto *Call = dyn_cast<IntrinsicInst>(&I);
    if (Call && Call->getIntrinsicID() == Intrinsic::fmuladd)
      splitMultiplyAdd(I);
  }
}

/// The general body fuses these, but LLVM would fold a constant product.
static void requireFusing(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Call = dyn_cast<IntrinsicInst>(&I);
    Type *Scalar = I.getType()->getScalarType();
    if (!Call || Call->getIntrinsicID() != Intrinsic::fmuladd ||
        (!Scalar->isFloatTy() && !Scalar->isDoubleTy()))
      continue;
    I.replaceAllUsesWith(IRBuilder<>(&I).CreateIntrinsic(
        Intrinsic::fma, {I.getType()}, SmallVector<Value *>(Call->args()), &I));
    I.eraseFromParent();
  }
}

static bool canFuse(const Function &F) {
  StringRef Own = F.getFnAttribute("target-features").getValueAsString();
  return is_contained(split(Own, ','), "+fma") ||
         is_contained(split(Own, ','), "+fma4");
}

/// One feature implies others, so the absent ones come last.
static std::string featureString(uint64_t Features) {
  constexpr StringLiteral Names[] = {
#define FEATURE(NAME, LLVM_NAME) LLVM_NAME,
#include "common/JitFeatures.def"
  };
  SmallVector<std::string> All;
  for (auto [Index, Name] : enumerate(Names))
    All.push_back((((Features >> Index) & 1) != 0 ? "+" : "-") + Name.str());
  sort(All);
  return join(All, ",");
}

void retargetToHost(Module &M, uint64_t Features) {
  // The program is far away, and a stub would add a jump to each call of it.
  if (!M.getRtLibUseGOT())
    M.setRtLibUseGOT();
  for (Function &F : M)
    if (!F.isIntrinsic())
      F.addFnAttr(Attribute::NonLazyBind);
  for_each(make_filter_range(M, canFuse), requireFusing);
  // A copy may take in any of the functions, so all change or none.
  if (any_of(M, [](Function &F) {
        return !F.isDeclaration() && mustKeepFeatures(F);
      }))
    return;
  std::string Host = featureString(Features);
  // Asking the processor is slow in a virtual machine.
  static const StringRef Processor = sys::getHostCPUName();
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    StringRef Own = F.getFnAttribute("target-features").getValueAsString();
    if (!canFuse(F))
      forbidFusing(F);
    // The later ones count, so what the program has turned off stays off.
    F.addFnAttr("target-features", Host + (Own.empty() ? "" : ",") + Own.str());
    F.addFnAttr("tune-cpu", Processor);
  }
}

void keepMathCalls(Module &M) {
  for (Function &Callee : M) {
    std::string Name = approximateFunctionOf(Callee);
    // No C function has the type of these.
    bool NeedsFence = Callee.getName().starts_with("llvm.sincos.") ||
                      Callee.getIntrinsicID() == Intrinsic::powi;
    if (Name.empty() && !NeedsFence)
      continue;
    for (User *U : make_early_inc_range(Callee.users())) {
      auto *Call = dyn_cast<CallBase>(U);
      if (!Call || Call->getCalledFunction() != &Callee ||
          (isa<FPMathOperator>(Call) && Call->hasApproxFunc()))
        continue;
      if (NeedsFence) {
        Value *X = Call->getArgOperand(0);
        Call->setArgOperand(
            0, IRBuilder<>(Call).CreateArithmeticFence(X, X->getType()));
        continue;
      }
      if (Callee.isIntrinsic()) {
        Call->setCalledFunction(
            M.getOrInsertFunction(Name, Callee.getFunctionType()));
        Call->setDoesNotAccessMemory();
        Call->setDoesNotThrow();
        Call->addFnAttr(Attribute::WillReturn);
      }
      Call->addFnAttr(Attribute::NoBuiltin);
    }
  }
}

} // namespace calltailor::jit
