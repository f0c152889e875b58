#include "llvm-passes/analysis/ConstantFolder.h"

#include "common/Compat.h"
#include "llvm-passes/analysis/Rounding.h"
#include "llvm-passes/analysis/TextFunctions.h"
#include "llvm-passes/support/FunctionProperties.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace calltailor {

static Intrinsic::ID intrinsicOf(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic;
}

LibFunc ConstantFolder::libraryFunctionOf(const CallInst &Call) const {
  const Function *Callee = Call.getCalledFunction();
  LibFunc Known = NotLibFunc;
  if (!Callee || !Callee->isDeclarationForLinker() || Call.isNoBuiltin())
    return NotLibFunc;
  // glibc's headers send the conversions to these names under C23.
  StringRef Name = Callee->getName();
  bool IsKnown = Name.consume_front("__isoc23_")
                     ? Name.starts_with("strto") && Call.arg_size() == 3 &&
                           Library.getLibFunc(Name, Known)
                     : Library.getLibFunc(Call, Known);
  return IsKnown && Library.has(Known) ? Known : NotLibFunc;
}

ConstantFolder::Fusing ConstantFolder::fusingOf(const Instruction &I) const {
  Type *Ty = I.getType()->getScalarType();
  Triple Machine = compat::tripleOf(*I.getModule());
  // The x87 keeps the product in a wider type, which is nearly the same.
  if (hasExcessPrecision(*I.getFunction()))
    return Fusing::Always;
  auto CostOf = [&](Intrinsic::ID ID) {
    return Target.getIntrinsicInstrCost(
        IntrinsicCostAttributes(ID, Ty, {Ty, Ty, Ty}),
        TargetTransformInfo::TCK_RecipThroughput);
  };
  if (CostOf(Intrinsic::fma) > CostOf(Intrinsic::fmuladd)) // A library call.
    return Fusing::Never;
  // Other targets may have the instruction and find it too slow to use.
  return (Ty->isFloatTy() || Ty->isDoubleTy()) &&
                 (Machine.isX86() || Machine.isAArch64() || Machine.isRISCV64())
             ? Fusing::Always
             : Fusing::Unknown;
}

Constant *ConstantFolder::foldMultiplyAdd(Instruction &I,
                                          ArrayRef<Constant *> Ops) const {
  const DataLayout &Layout = I.getDataLayout();
  Constant *Product =
      ConstantFoldFPInstOperands(Instruction::FMul, Ops[0], Ops[1], Layout, &I);
  Constant *Sum = Product ? ConstantFoldFPInstOperands(
                                Instruction::FAdd, Product, Ops[2], Layout, &I)
                          : nullptr;
  Fusing Kind = fusingOf(I);
  if (Kind == Fusing::Never)
    return Sum;
  Constant *Fused = ConstantFoldInstOperands(&I, Ops, Layout);
  return Kind == Fusing::Always || Fused == Sum ? Fused : nullptr;
}

/// Whether the result could depend on who computes it: the host's library, or
/// the target's.
static bool isApproximated(const Instruction &I) {
  return isa<CallBase>(I) && I.getType()->isFPOrFPVectorTy() &&
         !is_contained({Intrinsic::fabs, Intrinsic::copysign, Intrinsic::sqrt,
                        Intrinsic::fma, Intrinsic::floor, Intrinsic::ceil,
                        Intrinsic::trunc, Intrinsic::round, Intrinsic::rint,
                        Intrinsic::roundeven, Intrinsic::nearbyint,
                        Intrinsic::minnum, Intrinsic::maxnum,
                        Intrinsic::minimum, Intrinsic::maximum,
                        Intrinsic::ldexp},
                       intrinsicOf(I));
}

static Constant *foldLoad(LoadInst &Load, Constant &Pointer) {
  const DataLayout &Layout = Load.getDataLayout();
  APInt Offset(Layout.getIndexTypeSizeInBits(Pointer.getType()), 0);
  auto *Variable =
      dyn_cast<GlobalVariable>(Pointer.stripAndAccumulateConstantOffsets(
          Layout, Offset, /*AllowNonInbounds=*/true));
  Constant *Contents = Variable ? constantContentsOf(*Variable) : nullptr;
  return Contents ? ConstantFoldLoadFromConst(Contents, Load.getType(), Offset,
                                              Layout)
                  : nullptr;
}

Constant *ConstantFolder::fold(Instruction &I,
                               ArrayRef<Constant *> Operands) const {
  if (auto *Call = dyn_cast<CallInst>(&I))
    if (std::optional<TextResult> Found =
            foldTextFunction(*Call, Operands, *this))
      return Found->End ? nullptr : Found->Value;
  if (isa<LoadInst>(I) && checksAccesses(*I.getFunction()) &&
      !isDereferenceablePointer(Operands[0], I.getType(), I.getDataLayout()))
    return nullptr;
  if (rounds(I) && I.getFunction()->hasOptNone() &&
      hasExcessPrecision(*I.getFunction()))
    return foldIfExact(I, Operands);
  if (auto *Load = dyn_cast<LoadInst>(&I); Load && Load->isUnordered()) {
    if (Constant *Loaded = foldLoad(*Load, *Operands[0]))
      return Loaded;
    if (Constant *Loaded = Client.readProgramMemory(*Operands[0], *I.getType()))
      return Loaded;
  }
  Constant *Result = nullptr;
  if (intrinsicOf(I) == Intrinsic::fmuladd)
    Result = foldMultiplyAdd(I, Operands);
  // Where it optimizes, LLVM would fold these itself.
  else if (!isApproximated(I) || !I.getFunction()->hasOptNone())
    Result = ConstantFoldInstOperands(&I, Operands, I.getDataLayout());
  // Each target gives the NaNs that it makes a sign of its own.
  bool MakesNaN = Result && isa<BinaryOperator, CallBase>(I) &&
                  Result->getType()->isFPOrFPVectorTy() && Result->isNaN();
  return MakesNaN ? nullptr : Result;
}

void splitMultiplyAdd(Instruction &I) {
  IRBuilder<> Builder(&I);
  Builder.setFastMathFlags(I.getFastMathFlags());
  // Clang makes this of c - a * b, and the back end makes that of it again. In
  // a directed rounding mode the two differ.
  bool Subtracts = false;
  auto Factor = [&](unsigned Index) {
    auto *Negation = dyn_cast<UnaryOperator>(I.getOperand(Index));
    Subtracts ^= Negation != nullptr;
    return Negation ? Negation->getOperand(0) : I.getOperand(Index);
  };
  Value *Product = Builder.CreateFMul(Factor(0), Factor(1));
  I.replaceAllUsesWith(Subtracts
                           ? Builder.CreateFSub(I.getOperand(2), Product)
                           : Builder.CreateFAdd(Product, I.getOperand(2)));
  I.eraseFromParent();
}

void ConstantFolder::splitMultiplyAdds(Function &F) const {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (intrinsicOf(I) == Intrinsic::fmuladd && fusingOf(I) == Fusing::Never)
      splitMultiplyAdd(I);
}

/// On a GPU, shared and private memory get their addresses at the launch.
static bool hasLinkTimeAddress(const GlobalValue &Symbol) {
  constexpr unsigned Generic = 0, Global = 1, ReadOnly = 4;
  if (compat::isGPU(*Symbol.getParent()))
    return is_contained({Generic, Global, ReadOnly}, Symbol.getAddressSpace());
  return !Symbol.isThreadLocal() && !Symbol.hasDLLImportStorageClass();
}

bool ConstantFolder::canInitialize(Constant &C, const Module &M) const {
  if (isa<ConstantData>(C))
    return true;
  if (isa<ConstantAggregate>(C))
    return all_of(C.operands(), [&](Value *Part) {
      return canInitialize(*cast<Constant>(Part), M);
    });
  const DataLayout &Layout = M.getDataLayout();
  if (auto *Signed = dyn_cast<ConstantPtrAuth>(&C))
    return !Signed->hasAddressDiscriminator() &&
           canInitialize(*Signed->getPointer(), M);
  if (auto *Cast = dyn_cast<ConstantExpr>(&C);
      Cast && is_contained({Instruction::PtrToInt, Instruction::IntToPtr},
                           Cast->getOpcode()))
    return Layout.getTypeSizeInBits(C.getType()) ==
               Layout.getTypeSizeInBits(Cast->getOperand(0)->getType()) &&
           canInitialize(*Cast->getOperand(0), M);
  if (!C.getType()->isPointerTy())
    return false;
  APInt Offset(Layout.getIndexTypeSizeInBits(C.getType()), 0);
  auto *Symbol = dyn_cast<GlobalValue>(C.stripAndAccumulateConstantOffsets(
      Layout, Offset, /*AllowNonInbounds=*/true));
  if (!Symbol || !Offset.isSignedIntN(32) || !hasLinkTimeAddress(*Symbol))
    return false;
  unsigned From = Symbol->getAddressSpace();
  unsigned To = C.getType()->getPointerAddressSpace();
  // The last test is for code that must have no relocations, as under -fropi.
  return (From == To || Target.isNoopAddrSpaceCast(From, To) ||
          (To == 0 && compat::tripleOf(M).isNVPTX())) &&
         Target.shouldBuildLookupTablesForConstant(&C);
}

} // namespace calltailor
