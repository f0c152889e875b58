#include "llvm-passes/support/ApproximateMath.h"

using namespace llvm;

namespace calltailor {

std::string approximateFunctionOf(const Function &Callee) {
  Type *Ty = Callee.getReturnType();
  if (!Ty->isFloatTy() && !Ty->isDoubleTy() && !Ty->isX86_FP80Ty())
    return "";
  StringRef Suffix = Ty->isFloatTy() ? "f" : Ty->isDoubleTy() ? "" : "l";
  StringRef Name = Callee.getName();
  if (Name.consume_front("llvm."))
    Name = Name.split('.').first;
  else
    Name.consume_back(Suffix);
  return is_contained({"acos",  "acosh", "asin",  "asinh", "atan",  "atan2",
                       "atanh", "cbrt",  "cos",   "cosh",  "erf",   "exp",
                       "exp10", "exp2",  "expm1", "log",   "log10", "log1p",
                       "log2",  "pow",   "sin",   "sinh",  "tan",   "tanh"},
                      Name)
             ? (Name + Suffix).str()
             : "";
}

} // namespace calltailor
