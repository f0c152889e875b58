#include "suggest/Linked.h"

#include "suggest/Survey.h"
#include "suggest/Work.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"

using namespace llvm;

namespace calltailor {

/// The linker renames local functions, so each takes a number along.
constexpr StringLiteral OriginNumber = "calltailor-suggest-origin";

/// A build may make several programs, each with a main of its own, and its
/// files may disagree in what no trial depends on.
static void avoidConflicts(Module &New, const Module &All) {
  for (GlobalValue &Symbol : New.global_values())
    if (const GlobalValue *Other = All.getNamedValue(Symbol.getName());
        Other && Other->isStrongDefinitionForLinker() &&
        !Other->hasLocalLinkage() && !Other->hasAppendingLinkage() &&
        Symbol.isStrongDefinitionForLinker())
      Symbol.setName(Symbol.getName() + ".again." + Twine(All.size()));
  if (NamedMDNode *Flags = New.getModuleFlagsMetadata();
      Flags && All.getModuleFlagsMetadata())
    Flags->eraseFromParent();
}

Project linkedProject(const Project &Whole,
                      function_ref<bool(const FunctionFacts &)> IsOpen) {
  Project Linked{{}, Whole.Names, Whole.HasProfile};
  auto HasCode = [](const Unit &File) { return !File.Bitcode.empty(); };
  if (count_if(Whole.Units, HasCode) < 2)
    return Linked;
  LLVMContext Context;
  Context.setDiscardValueNames(true);
  Context.setDiagnosticHandlerCallBack([](const DiagnosticInfo *, void *) {});
  Module All("linked", Context);
  Linker Joiner(All);
  std::vector<FunctionFacts::Place> Origins;
  for (const Unit &File : make_filter_range(Whole.Units, HasCode)) {
    std::unique_ptr<Module> M =
        cantFail(parseBitcodeFile({File.Bitcode, ""}, Context));
    if (!All.empty() && M->getTargetTriple() != All.getTargetTriple())
      continue; // Device code has a link of its own.
    for (Function &F : *M)
      if (auto Facts = File.Functions.find(F.getName().str());
          Facts != File.Functions.end() && !F.isDeclaration()) {
        F.addFnAttr(OriginNumber, std::to_string(Origins.size()));
        Origins.push_back({&File, &Facts->second});
        removeProbes(F);
      }
    avoidConflicts(*M, All);
    if (Joiner.linkInModule(std::move(M)))
      return Linked;
  }

  Candidates Found;
  std::map<std::string, FunctionFacts::Place> BySymbol;
  for (Function &F : All)
    if (F.hasFnAttribute(OriginNumber)) {
      FunctionFacts::Place Origin =
          Origins[F.getFnAttributeAsParsedInteger(OriginNumber)];
      BySymbol[F.getName().str()] = Origin;
      if (Origin.Facts->Source)
        Found.emplace(F.getName(), *Origin.Facts->Source);
    }
  Unit &One = Linked.Units.emplace_back(
      surveyBaseline(All, std::move(Found),
                     {find_if(Whole.Units, HasCode)->Level, /*Optimizes=*/true,
                      Whole.HasProfile}));
  for (auto &[Symbol, Facts] : One.Functions) {
    Facts.Origin = BySymbol[Symbol];
    erase_if(Facts.Calls, [&, &Origin = Facts.Origin](const Call &Site) {
      return !IsOpen(*Origin.Facts) ||
             none_of(make_second_range(Site.Constants),
                     std::mem_fn(&Passed::IsData));
    });
  }
  return Linked;
}

} // namespace calltailor
