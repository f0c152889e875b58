// PassContext.h: what a module pass works with, and LLVM's inliner as a tool.
// The engine and the layers below it never see this.
#pragma once

#include "llvm-passes/support/PipelineContext.h"
#include "llvm-passes/support/Simplify.h"

#include "llvm/IR/Module.h"
#include "llvm/IR/ValueHandle.h"

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace calltailor {

struct PassContext : PipelineContext {
  llvm::Module &M;
  llvm::ModuleAnalysisManager &Analyses;
  llvm::PassBuilder &Builder;

  llvm::FunctionAnalysisManager &functionAnalyses() const;

  /// Drops what is cached about one function, or about everything.
  void invalidate(llvm::Function &F) const;
  void invalidate() const;

  template <class Pass> void run(Pass &&P) const {
    Analyses.invalidate(M, P.run(M, Analyses));
  }
  template <class Pass> bool run(Pass &&P, llvm::Function &F) const {
    return runPass(std::forward<Pass>(P), F, functionAnalyses());
  }

  /// Runs the inliner and the simplification pipeline again. Only \p Changed
  /// and the functions that the inliner then touches are simplified.
  void reoptimize(llvm::ArrayRef<llvm::WeakVH> Changed) const;
};

/// Calls \p Work with analyses of its own, outside any running pipeline.
void withOwnAnalyses(llvm::Module &M, llvm::PassBuilder &Builder,
                     const PipelineContext &Where,
                     llvm::function_ref<void(const PassContext &)> Work);

/// The functions behind the handles that still exist.
llvm::SmallVector<llvm::Function *>
survivors(llvm::ArrayRef<llvm::WeakVH> Handles);

} // namespace calltailor
