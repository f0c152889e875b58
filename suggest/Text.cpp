#include "suggest/Text.h"

#include "common/IRMarks.h"
#include "llvm-passes/implement/TrialCode.h"
#include "llvm-passes/pipeline/Pipeline.h"
#include "llvm-passes/support/PassContext.h"
#include "llvm-passes/support/TrialMachine.h"
#include "suggest/Work.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/Parallel.h"

using namespace llvm;

namespace calltailor {

static void mark(Function &F, const Subject &Callee, const Proposal &Rules) {
  for (Argument &Arg : F.args()) {
    std::string Name = marks::parameterName(Arg);
    if (!Rules.Marked.count(Name))
      continue;
    Arg.addAttr(Attribute::get(F.getContext(), marks::Specialize));
    SmallVector<Constant *> Values;
    if (Callee.Facts->Source->Parameters.at(Name).ListedAs == Arg.getArgNo())
      for (StringRef Value : valuesOf(Rules.All, Name, /*OnlyListed=*/true))
        Values.push_back(ConstantInt::get(cast<IntegerType>(Arg.getType()),
                                          Value.rtrim('u'), /*Radix=*/10));
    if (!Values.empty())
      marks::addValueList(Arg, Values);
  }
}

/// As `size` counts it, with the constants and the unwind tables.
static double textOf(const Unit &File, ArrayRef<Proposal *> Rules) {
  LLVMContext Context;
  Context.setDiscardValueNames(true);
  Context.setDiagnosticHandlerCallBack([](const DiagnosticInfo *, void *) {});
  std::unique_ptr<Module> M =
      cantFail(parseBitcodeFile({File.Bitcode, ""}, Context));
  // The build that gets the rules need not use the profile.
  for (Function &F : *M) {
    removeProbes(F);
    F.setMetadata(LLVMContext::MD_prof, nullptr);
    for (Instruction &I : instructions(F))
      I.setMetadata(LLVMContext::MD_prof, nullptr);
  }
  for (const Proposal *One : Rules)
    for (const Subject &Callee : One->All)
      if (Callee.File == &File)
        mark(*M->getFunction(Callee.Symbol), Callee, *One);

  std::unique_ptr<TargetMachine> Target = machineFor(*M, File.Level);
  PipelineTuningOptions Tuning;
  Tuning.SLPVectorization = true;
  PassBuilder Builder(Target.get(), Tuning);
  registerPasses(Builder);
  withOwnAnalyses(*M, Builder, {File.Level}, [&](const PassContext &Ctx) {
    Ctx.run(Builder.buildPerModuleDefaultPipeline(File.Level));
  });
  std::string Bytes = compileOnTrial(*M, File.Level);
  double Text = 0;
  if (auto Object = expectedToOptional(
          object::ObjectFile::createObjectFile({Bytes, "trial"})))
    for (const object::SectionRef &Section : (*Object)->sections())
      Text +=
          Section.isBerkeleyText() ? static_cast<double>(Section.getSize()) : 0;
  return Text;
}

void measureText(MutableArrayRef<Proposal> Chosen) {
  MapVector<const Unit *, SmallSetVector<Proposal *, 4>> ByFile;
  for (Proposal &One : Chosen)
    for (const Estimate::Gain &Part : One.Result.Gains)
      ByFile[Part.Callee->File].insert(&One);
  auto Files = ByFile.takeVector();
  std::vector<double> Texts(2 * Files.size());
  parallelFor(0, Texts.size(), [&](size_t Index) {
    auto &[File, Rules] = Files[Index / 2];
    Texts[Index] =
        textOf(*File, Index % 2 ? Rules.getArrayRef() : ArrayRef<Proposal *>());
  });

  auto Weight = [](const Proposal *One) {
    return std::max(1.0, std::abs(One->Result.Bytes));
  };
  MapVector<Proposal *, double> Measured;
  for (auto [Index, Entry] : enumerate(Files)) {
    double All = 0;
    for (const Proposal *One : Entry.second)
      All += Weight(One);
    for (Proposal *One : Entry.second)
      if (Texts[2 * Index] > 0) // Otherwise the target has no back end here.
        Measured[One] +=
            (Texts[2 * Index + 1] - Texts[2 * Index]) * Weight(One) / All;
  }
  for (auto [One, Bytes] : Measured)
    One->Result.Bytes = Bytes;
}

} // namespace calltailor
