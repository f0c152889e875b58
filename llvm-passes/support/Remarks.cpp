#include "llvm-passes/support/Remarks.h"

#include "llvm-passes/support/LocalCopy.h"

#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;

namespace calltailor {

std::string displayName(const GlobalValue &Symbol) {
  StringRef Name = GlobalValue::dropLLVMManglingEscape(Symbol.getName());
  Name.consume_front(InternalPrefix);
  std::string Plain =
      demangle(Name.split(CopySuffix).first.split(".llvm.").first);
  auto [Scope, Kernel] = StringRef(Plain).split("__device_stub__");
  return (Scope + Kernel).str();
}

std::string quotedName(const GlobalValue &Symbol) {
  return "'" + displayName(Symbol) + "'";
}

Place::Place(const Instruction &At)
    : Within(At.getFunction()), Inst(&At), Location(At.getDebugLoc()) {}

Place::Place(const Function &At) : Within(&At), Location(At.getSubprogram()) {}

Place::Place(const Function &Within, const DebugLoc &At)
    : Place(Within.getEntryBlock().front()) {
  Location = At;
}

bool Reporter::wantsRemarks(const Function &F) const {
  return OptimizationRemarkEmitter::allowExtraAnalysis(F, PassName);
}

template <class Diagnostic>
static void emitAs(const char *PassName, const Remark &R) {
  Diagnostic Message = R.At.Inst
                           ? Diagnostic(PassName, R.Outcome, R.At.Location,
                                        R.At.Inst->getParent())
                           : Diagnostic(PassName, R.Outcome, R.At.Within);
  Message << "'" << ore::NV("Function", displayName(R.Subject)) << "' "
          << R.Outcome << ": " << ore::NV("Detail", R.Detail);
  if (R.At.Within->isDeclaration())
    R.At.Within->getContext().diagnose(Message);
  else
    OptimizationRemarkEmitter(R.At.Within).emit(Message);
}

void Reporter::emit(const Remark &Message) const {
  if (wantsRemarks(*Message.At.Within))
    (Message.Is == Remark::Kind::Done ? emitAs<OptimizationRemark>
     : Message.Is == Remark::Kind::Missed
         ? emitAs<OptimizationRemarkMissed>
         : emitAs<OptimizationRemarkAnalysis>)(PassName, Message);
}

void Reporter::warning(const Place &At, const Twine &Message) const {
  DiagnosticInfoOptimizationFailure Failure(PassName, "warning", At.Location,
                                            &At.Within->getEntryBlock());
  Failure << Message.str();
  At.Within->getContext().diagnose(Failure);
}

void Reporter::error(const Place &At, const Twine &Message, bool InCompiler) {
  LLVMContext &Context = At.Within->getContext();
  if (InCompiler && At.Inst && At.Inst->hasMetadata("srcloc"))
    Context.diagnose(DiagnosticInfoInlineAsm(*At.Inst, Message));
  else
    Context.diagnose(
        DiagnosticInfoUnsupported(*At.Within, Message, At.Location));
}

} // namespace calltailor
