#include "llvm-passes/implement/Conventions.h"

#include "llvm-passes/support/Gate.h"

#include "llvm/Analysis/TargetTransformInfo.h"

using namespace llvm;

namespace calltailor {

static bool splitAlike(Type *Ty, const TargetTransformInfo &A,
                       const TargetTransformInfo &B) {
  if (Ty->isVectorTy())
    return A.getNumberOfParts(Ty) == B.getNumberOfParts(Ty);
  return all_of(Ty->subtypes(),
                [&](Type *Part) { return splitAlike(Part, A, B); });
}

bool passVectorsAlike(Function &A, Function &B, FunctionType &Signature,
                      FunctionAnalysisManager &Analyses) {
  return splitAlike(&Signature, Analyses.getResult<TargetIRAnalysis>(A),
                    Analyses.getResult<TargetIRAnalysis>(B));
}

static bool haveSamePlace(const Argument &A, const Argument &B) {
  for (Attribute::AttrKind Kind :
       {Attribute::InReg, Attribute::ByVal, Attribute::ByRef,
        Attribute::StructRet, Attribute::InAlloca, Attribute::Preallocated,
        Attribute::Nest, Attribute::SwiftSelf, Attribute::SwiftAsync,
        Attribute::SwiftError})
    if (A.hasAttribute(Kind) != B.hasAttribute(Kind))
      return false;
  const DataLayout &Layout = A.getParent()->getDataLayout();
  return A.getPassPointeeByValueCopySize(Layout) ==
         B.getPassPointeeByValueCopySize(Layout);
}

std::optional<StringRef> whyNotCalledAlike(Function &F, Function &Other,
                                           FunctionAnalysisManager &Analyses) {
  // The calls of these are made anew, for the function that they go to.
  if (F.isIntrinsic() || hasInterruptConvention(F))
    return std::nullopt;
  if (!std::equal(F.arg_begin(), F.arg_end(), Other.arg_begin(), haveSamePlace))
    return "expects its arguments in other places";
  if (F.isDeclaration() && F.hasAddressTaken() &&
      F.getCallingConv() != Other.getCallingConv())
    return "has another calling convention, and so cannot stand for its "
           "address";
  if (!passVectorsAlike(F, Other, *F.getFunctionType(), Analyses))
    return "has target features that put its vectors in other registers";
  return std::nullopt;
}

} // namespace calltailor
