#include "llvm-passes/analysis/Rounding.h"

#include "common/Compat.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace calltailor {

/// The name of the function or intrinsic, without what says its type.
static StringRef operationOf(const Function &Callee) {
  StringRef Name = Callee.getName();
  if (Name.consume_front("llvm."))
    return Name.split('.').first;
  Type *Ty = Callee.getArg(0)->getType();
  Name.consume_back(Ty->isFloatTy() ? "f" : Ty->isDoubleTy() ? "" : "l");
  return Name;
}

bool rounds(const Instruction &I) {
  if (isa<SIToFPInst, UIToFPInst>(I))
    return I.getOperand(0)->getType()->getScalarSizeInBits() >
           APFloat::semanticsPrecision(
               I.getType()->getScalarType()->getFltSemantics());
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return is_contained<unsigned>({Instruction::FAdd, Instruction::FSub,
                                   Instruction::FMul, Instruction::FDiv,
                                   Instruction::FPTrunc},
                                  I.getOpcode());
  const Function *Callee = Call->getCalledFunction();
  return Callee && !Callee->arg_empty() &&
         Callee->getArg(0)->getType()->isFPOrFPVectorTy() &&
         (Callee->isIntrinsic() || canConstantFoldCallTo(Call, Callee)) &&
         !is_contained({"arithmetic", "ceil",      "copysign", "experimental",
                        "fabs",       "floor",     "fmax",     "fmin",
                        "fmod",       "fptosi",    "fptoui",   "frexp",
                        "is",         "llround",   "lround",   "masked",
                        "maximum",    "maxnum",    "minimum",  "minnum",
                        "round",      "roundeven", "trunc"},
                       operationOf(*Callee));
}

static std::optional<APFloat> compute(const Instruction &I,
                                      ArrayRef<Constant *> Operands,
                                      RoundingMode Mode) {
  const fltSemantics &Format = I.getType()->getFltSemantics();
  if (auto *Integer = dyn_cast<ConstantInt>(Operands[0])) {
    APFloat Result(Format);
    Result.convertFromAPInt(Integer->getValue(), isa<SIToFPInst>(I), Mode);
    return Result;
  }
  SmallVector<APFloat, 3> X;
  for (Constant *Operand :
       Operands.drop_back(isa<CallBase>(I) && isa<Function>(Operands.back()))) {
    auto *Real = dyn_cast<ConstantFP>(Operand);
    if (!Real || Real->getValue().isDenormal()) // It may be taken for zero.
      return std::nullopt;
    X.push_back(Real->getValue());
  }
  StringRef Name = isa<CallBase>(I)
                       ? operationOf(*cast<CallBase>(I).getCalledFunction())
                       : I.getOpcodeName();
  bool LosesInfo = false;
  if (Name == "fmul" || Name == "fmuladd")
    X[0].multiply(X[1], Mode);
  if (Name == "fadd" || Name == "fmuladd")
    X[0].add(X.back(), Mode);
  else if (Name == "fsub")
    X[0].subtract(X[1], Mode);
  else if (Name == "fdiv")
    X[0].divide(X[1], Mode);
  else if (Name == "fma")
    X[0].fusedMultiplyAdd(X[1], X[2], Mode);
  else if (Name == "rint" || Name == "nearbyint")
    X[0].roundToIntegral(Mode);
  else if (Name == "fptrunc")
    X[0].convert(Format, Mode, &LosesInfo);
  else if (Name != "fmul")
    return std::nullopt;
  return X[0];
}

Constant *foldIfExact(const Instruction &I, ArrayRef<Constant *> Operands) {
  if (!I.getType()->isFloatingPointTy())
    return nullptr;
  std::optional<APFloat> Up =
                             compute(I, Operands, RoundingMode::TowardPositive),
                         Down =
                             compute(I, Operands, RoundingMode::TowardNegative);
  return Up && Down && Up->bitwiseIsEqual(*Down) && !Up->isNaN() &&
                 !Up->isDenormal()
             ? ConstantFP::get(I.getType(), *Up)
             : nullptr;
}

bool hasExcessPrecision(const Function &F) {
  Triple Machine = compat::tripleOf(*F.getParent());
  StringRef Features = F.getFnAttribute("target-features").getValueAsString();
  return Machine.isX86() && (Machine.isArch32Bit() && !Machine.isX32()
                                 ? !Features.contains("+sse2")
                                 : Features.contains("-sse2"));
}

} // namespace calltailor
