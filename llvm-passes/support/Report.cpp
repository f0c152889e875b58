#include "llvm-passes/support/Report.h"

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
  return demangle(Name.split(CopySuffix).first.split(".llvm.").first);
}

Place::Place(const Instruction &At)
    : Within(At.getFunction()), Inst(&At), Location(At.getDebugLoc()) {}

Place::Place(const Function &At) : Within(&At), Location(At.getSubprogram()) {}

bool Reporter::wantsRemarks(const Function &F) const {
  return OptimizationRemarkEmitter::allowExtraAnalysis(F, PassName);
}

template <class Remark>
void Reporter::remark(const Place &At, const GlobalValue &Subject,
                      StringRef Outcome, const Twine &Detail) const {
  if (!wantsRemarks(*At.Within))
    return;
  Remark Message = At.Inst ? Remark(PassName, Outcome, At.Inst)
                           : Remark(PassName, Outcome, At.Within);
  Message << "'" << ore::NV("Function", displayName(Subject)) << "' " << Outcome
          << ": " << ore::NV("Detail", Detail.str());
  if (At.Within->isDeclaration())
    At.Within->getContext().diagnose(Message);
  else
    OptimizationRemarkEmitter(At.Within).emit(Message);
}

void Reporter::done(const Place &At, const GlobalValue &Subject,
                    StringRef Outcome, const Twine &Detail) const {
  remark<OptimizationRemark>(At, Subject, Outcome, Detail);
}

void Reporter::missed(const Place &At, const GlobalValue &Subject,
                      StringRef Outcome, const Twine &Reason) const {
  remark<OptimizationRemarkMissed>(At, Subject, Outcome, Reason);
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
