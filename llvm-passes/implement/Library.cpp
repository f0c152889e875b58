#include "llvm-passes/implement/Library.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace calltailor {

bool isMathOperation(StringRef Operation) {
  static const StringSet<> Names = {
      "acos",        "acosh",     "asin",   "asinh", "atan",
      "atan2",       "atanh",     "cbrt",   "ceil",  "copysign",
      "cos",         "cosh",      "erf",    "erfc",  "exp",
      "exp10",       "exp2",      "expm1",  "fabs",  "fdim",
      "floor",       "fma",       "fmax",   "fmin",  "fmod",
      "frexp",       "hypot",     "ilogb",  "ldexp", "llrint",
      "llround",     "log",       "log10",  "log1p", "log2",
      "logb",        "lrint",     "lround", "modf",  "nearbyint",
      "pow",         "remainder", "rint",   "round", "roundeven",
      "scalbn",      "sin",       "sincos", "sinh",  "sqrt",
      "tan",         "tanh",      "tgamma", "trunc", "fmaximum_num",
      "fminimum_num"};
  return Names.contains(Operation);
}

bool isBulkOperation(StringRef Operation) {
  return is_contained({"memcpy", "memmove", "memset"}, Operation);
}

bool isIdiom(StringRef Operation) {
  return isBulkOperation(Operation) ||
         is_contained({"memcmp", "bcmp", "memchr", "strlen"}, Operation);
}

StringRef operationOf(const Function &F) {
  if (Intrinsic::ID ID = F.getIntrinsicID()) {
    StringRef Name = Intrinsic::getBaseName(ID);
    Name.consume_front("llvm.");
    Name.consume_front("experimental.constrained.");
    return StringSwitch<StringRef>(Name)
        .Case("maxnum", "fmax")
        .Case("minnum", "fmin")
        .Case("maximumnum", "fmaximum_num")
        .Case("minimumnum", "fminimum_num")
        .Case("frem", "fmod")
        .Default(Name);
  }
  StringRef Name = F.getName();
  if (F.hasLocalLinkage() || F.arg_empty())
    return "";
  if (isIdiom(Name))
    return Name;
  if (!F.getArg(0)->getType()->isFloatingPointTy())
    return "";
  // Where two C types have one format, the intrinsic of that format stands for
  // one function only. The other, such as sinl, is like a function of the user.
  Type *Width = F.getArg(0)->getType();
  if (!Name.consume_back(Width->isFloatTy()    ? "f"
                         : Width->isDoubleTy() ? ""
                                               : "l"))
    return "";
  return isMathOperation(Name) ? Name : "";
}

StringRef operationOf(const Instruction &I) {
  if (I.getOpcode() == Instruction::FRem)
    return "fmod";
  const auto *Call = dyn_cast<CallBase>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee ? operationOf(*Callee) : "";
}

SmallVector<Value *, 3> operandsOf(Instruction &I) {
  auto *Call = dyn_cast<CallBase>(&I);
  SmallVector<Value *, 3> Operands(Call ? Call->args() : I.operands());
  // Constrained intrinsics end in their rounding and exception modes.
  erase_if(Operands, IsaPred<MetadataAsValue>);
  return Operands;
}

} // namespace calltailor
