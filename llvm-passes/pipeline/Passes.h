// Passes.h: one pass for each job. Pipeline.cpp has their order.
// Each is safe to run twice, and leaves a module that asks nothing of it alone.
#pragma once

#include "llvm-passes/support/PassContext.h"

namespace calltailor {

/// What the module passes share: their parameters, which print and parse.
class PassParameters {
public:
  PassParameters(llvm::PassBuilder &Builder, const PipelineContext &Where)
      : Builder(&Builder), Where(Where) {}

  /// Reads words of PipelineContext and "key=value" options, joined by ';'.
  llvm::Error parse(llvm::StringRef Text);
  static bool isRequired() { return true; }

protected:
  void print(llvm::raw_ostream &Out, llvm::StringRef Name) const;
  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &Analyses,
                              bool (*Work)(const PassContext &)) const;

private:
  llvm::PassBuilder *Builder;
  PipelineContext Where;
  llvm::SmallVector<std::string, 0> Settings;
};

/// A job has a Name, and a function work() that says whether it changed the IR.
template <class Job> struct JobPass : PassParameters, llvm::PassInfoMixin<Job> {
  using PassParameters::isRequired;

  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &Analyses) {
    return PassParameters::run(M, Analyses, Job::work);
  }
  void printPipeline(llvm::raw_ostream &Out,
                     llvm::function_ref<llvm::StringRef(llvm::StringRef)>) {
    print(Out, Job::Name);
  }

private:
  friend Job;
  explicit JobPass(PassParameters Given) : PassParameters(std::move(Given)) {}
};

#define CALLTAILOR_PASS(Class, PassName)                                       \
  struct Class : JobPass<Class> {                                              \
    static constexpr llvm::StringLiteral Name = PassName;                      \
    explicit Class(PassParameters Given) : JobPass(std::move(Given)) {}        \
    static bool work(const PassContext &Ctx);                                  \
  };
#include "llvm-passes/pipeline/Passes.def"
#undef CALLTAILOR_PASS

/// The part of calltailor-protect that runs between the steps of the inliner.
struct ProtectFunctionPass : llvm::PassInfoMixin<ProtectFunctionPass> {
  static constexpr llvm::StringLiteral Name = "calltailor-protect-function";

  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &);
  static void
  printPipeline(llvm::raw_ostream &Out,
                llvm::function_ref<llvm::StringRef(llvm::StringRef)>) {
    Out << Name;
  }
  static bool isRequired() { return true; }
};

/// The first step of calltailor-protect. Returns whether the module has marks.
bool protectMarked(llvm::Module &M);

/// The last step of calltailor-specialize, which changes nothing.
void reportWithoutSpecializing(const PassContext &Ctx);

} // namespace calltailor
