// Passes.cpp: the parameters of the passes, and the passes whose work is done
// in a layer below.
#include "llvm-passes/pipeline/Passes.h"

#include "common/Options.h"
#include "llvm-passes/eliminate/EliminateCalls.h"
#include "llvm-passes/implement/ForLink.h"
#include "llvm-passes/implement/Implement.h"
#include "llvm-passes/implement/LibraryKnowledge.h"
#include "llvm-passes/implement/Replacement.h"
#include "llvm-passes/internalize/Internalize.h"
#include "llvm-passes/pipeline/Protection.h"
#include "llvm-passes/support/VerifyCalls.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace calltailor {

Error PassParameters::parse(StringRef Text) {
  SmallVector<StringRef> Words;
  SplitString(Text, Words, ";");
  for (StringRef Word : Words) {
    if (Where.parse(Word))
      continue;
    if (Error Failure = Options().set(Word))
      return Failure;
    Settings.push_back(Word.str());
  }
  return Error::success();
}

void PassParameters::print(raw_ostream &Out, StringRef Name) const {
  Out << Name << '<';
  Where.print(Out);
  for (const std::string &Setting : Settings)
    Out << ';' << Setting;
  Out << '>';
}

PreservedAnalyses PassParameters::run(Module &M,
                                      ModuleAnalysisManager &Analyses,
                                      bool (*Work)(const PassContext &)) const {
  for (const std::string &Setting : Settings)
    Options::store(M, Setting);
  return Work({Where, M, Analyses, *Builder}) ? PreservedAnalyses::none()
                                              : PreservedAnalyses::all();
}

bool InternalizePass::work(const PassContext &Ctx) {
  return Ctx.At == Point::BeforeVectorizer ? internalizeInformative(Ctx)
                                           : internalizeMarked(Ctx);
}

// Calls of implementations are not all there, nor free to be inlined, before
// their last step. So that step eliminates the calls of a module that has any.
bool EliminateCallsPass::work(const PassContext &Ctx) {
  return !hasStoredReplacements(Ctx.M) && eliminateCalls(Ctx);
}

static bool startImplementing(const PassContext &Ctx) {
  std::optional<SmallVector<Function *>> NotInlinable =
      prepareImplementations(Ctx);
  if (!NotInlinable)
    return false;
  SmallVector<Constant *> Kept;
  for (const Replacement &R : storedReplacements(Ctx.M)) {
    append_range(Kept, R.Functions);
    if (R.OwnBody)
      Kept.push_back(R.OwnBody);
  }
  keepAlive(Ctx.M, Kept, Protection::Implementation);
  for (Function *F : *NotInlinable)
    protect(*F, Protection::Implementation);
  return true;
}

bool ImplementPass::work(const PassContext &Ctx) {
  bool Changed = Ctx.isLink() &&
                 (Ctx.At == Point::BeforeInliner || Ctx.At == Point::Whole) &&
                 keepFilesApart(Ctx.M);
  if (Ctx.At == Point::BeforeInliner) {
    allowState(Ctx.M);
    return Changed || hasStoredReplacements(Ctx.M);
  }
  if (Ctx.At == Point::End && !Ctx.hasSequel() && !hasStoredReplacements(Ctx.M))
    return serveAtLink(Ctx);
  Changed |= (Ctx.At == Point::Start || Ctx.At == Point::Whole) &&
             startImplementing(Ctx);
  if (Ctx.At == Point::Start || !hasStoredReplacements(Ctx.M))
    return Changed;
  PassContext Step = Ctx;
  Step.At = Ctx.At == Point::Whole ? Point::End : Ctx.At;
  ReplacedCalls Done = replaceCalls(Step);
  for (Function *F : Done.Inlinable)
    restore(*F, Protection::Implementation);
  if (Step.At == Point::BeforeVectorizer && !Done.Changed.empty())
    Ctx.reoptimize(Done.Changed);
  if (Step.At == Point::End)
    finishImplementations(Ctx, restoreAll(Ctx.M, Protection::Implementation));
  if (Ctx.At == Point::End)
    eliminateCalls(Ctx);
  return true;
}

/// What is left here would change a user's code for good, so it is never
/// silent.
bool VerifyPass::work(const PassContext &Ctx) {
  verifyCalls(Ctx.M);
  std::optional<std::string> Left =
      findProtected(Ctx.M, Ctx.Phase == LTOPhase::ThinPreLink);
  if (hasStoredReplacements(Ctx.M))
    Left = "the list of implementations";
  if (Left)
    Ctx.M.getContext().emitError(Ctx.M.getName() + ": calltailor has left " +
                                 *Left +
                                 " unfinished, which is a bug in calltailor or "
                                 "a pipeline that lacks one of its passes");
  return false;
}

} // namespace calltailor
