// PrintPasses.cpp: print<calltailor-cursors> and print<calltailor-states>.
// Invariant: they work on a clone of the module, and change nothing.
#include "common/Options.h"
#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/evaluate/Printer.h"
#include "llvm-passes/pipeline/Passes.h"
#include "llvm-passes/specialize/CallRewriter.h"

#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace calltailor {
namespace {

class PrintingHost final : public Host {
public:
  explicit PrintingHost(const PassContext &Ctx) : Ctx(Ctx) {}

  OptimizationLevel level() const override { return OptimizationLevel::O2; }
  FunctionAnalysisManager &analyses() override {
    return Ctx.functionAnalyses();
  }
  bool wantsRemarks(const Function &) override { return false; }
  void report(const Remark &) override {}
  raw_ostream *statePrinter() override { return &errs(); }

private:
  const PassContext &Ctx;
};

} // namespace

static void withClone(const PassContext &Ctx,
                      function_ref<void(Module &, Host &)> Job) {
  std::unique_ptr<Module> Clone = CloneModule(Ctx.M);
  withOwnAnalyses(*Clone, Ctx.Builder, Ctx, [&](const PassContext &Own) {
    protectMarked(*Clone);
    PrintingHost Client(Own);
    Job(*Clone, Client);
  });
}

bool PrintCursorsPass::work(const PassContext &Ctx) {
  withClone(Ctx, [](Module &M, Host &Client) {
    for (Function &F : M) {
      Premises Given;
      for (Argument &Arg : F.args())
        if (Arg.getType()->isPointerTy() &&
            (isDemanded(Arg) || marks::isKey(Arg)))
          Given.Data.insert(&Arg);
      if (Given.Data.empty() || F.isDeclaration())
        continue;
      auto Itself = [](Function &Callee) -> Function & { return Callee; };
      DataFlow Flows(F, Given, Client, Itself, /*AllConstantsAreData=*/false);
      printCursors(CursorAnalysis(Flows), errs());
    }
  });
  return false;
}

bool PrintStatesPass::work(const PassContext &Ctx) {
  withClone(Ctx, [](Module &M, Host &Client) {
    Engine Copies(Client, Options::of(M));
    CallRewriter(Copies).rewrite(
        SmallVector<Function *>(make_pointer_range(M)));
  });
  return false;
}

} // namespace calltailor
