#include "llvm-passes/support/VerifyCalls.h"

#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/LocalCopy.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace calltailor {

constexpr StringLiteral AsWritten = "calltailor-as-written";

/// These decide where an argument is.
constexpr Attribute::AttrKind Placing[] = {
    Attribute::ByRef,     Attribute::ByVal,      Attribute::InAlloca,
    Attribute::InReg,     Attribute::Nest,       Attribute::Preallocated,
    Attribute::StructRet, Attribute::SwiftAsync, Attribute::SwiftError,
    Attribute::SwiftSelf};

std::optional<std::string> differenceFromCallee(const CallBase &Call,
                                                const Function &Callee) {
  if (Call.getCallingConv() != Callee.getCallingConv())
    return "its calling convention";
  if (Call.getFunctionType() != Callee.getFunctionType())
    return "its type";
  // A direct call takes from its callee the attributes that it lacks.
  AttributeList Given = Call.getAttributes();
  for (Attribute::AttrKind Kind : {Attribute::SExt, Attribute::ZExt})
    if (Given.hasRetAttr(Kind) && !Callee.hasRetAttribute(Kind))
      return "the extension of its result";
  const DataLayout &Layout = Callee.getDataLayout();
  for (const Argument &Formal : Callee.args()) {
    AttributeSet Own = Given.getParamAttrs(Formal.getArgNo());
    auto Differs = [&](StringRef What) {
      return ("'" + What + "' of argument " + Twine(Formal.getArgNo() + 1))
          .str();
    };
    for (Attribute::AttrKind Kind : Placing)
      if (Own.hasAttribute(Kind) && !Formal.hasAttribute(Kind))
        return Differs(Attribute::getNameFromAttrKind(Kind));
    if (Type *Copied = Own.getByValType();
        Copied && Layout.getTypeAllocSize(Copied) !=
                      Formal.getPassPointeeByValueCopySize(Layout))
      return Differs("byval");
    if ((Own.hasAttribute(Attribute::SExt) && Formal.hasZExtAttr()) ||
        (Own.hasAttribute(Attribute::ZExt) && Formal.hasSExtAttr()))
      return Differs("signext");
    // MemorySanitizer passes no shadow for such an argument.
    if (Callee.hasFnAttribute(Attribute::SanitizeMemory) &&
        Own.hasAttribute(Attribute::NoUndef) && !Formal.use_empty() &&
        !Formal.hasAttribute(Attribute::NoUndef))
      return Differs("noundef");
  }
  return std::nullopt;
}

void excuseDifference(CallBase &Call) {
  Call.addFnAttr(Attribute::get(Call.getContext(), AsWritten));
}

void verifyCall(const CallBase &Call) {
  const Function *Callee = directCallee(Call);
  if (std::optional<std::string> Difference =
          Callee && !Call.hasFnAttr(AsWritten)
              ? differenceFromCallee(Call, *Callee)
              : std::nullopt)
    Call.getContext().emitError(
        Call.getModule()->getName() + ": a call in '" +
        Call.getFunction()->getName() + "' differs from '" + Callee->getName() +
        "' in " + *Difference + ", which is a bug in calltailor");
}

void verifyCalls(Module &M) {
  // A call through a pointer is the user's, also once it has become direct.
  for (Function &F : M)
    if (isMadeByPass(F) && !F.isDeclaration() &&
        !F.hasAddressTaken(nullptr, true, true, true, true,
                           /*IgnoreCastedDirectCall=*/true))
      for (CallBase *Call : directCallsOf(F))
        verifyCall(*Call);
}

} // namespace calltailor
