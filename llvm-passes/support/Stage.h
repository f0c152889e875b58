// Stage.h: the pipeline that a pass runs in, and LLVM's own passes as tools.
#pragma once

#include "llvm-passes/analysis/ConstantFolder.h"

#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"
#include "llvm/IR/ValueHandle.h"
#include "llvm/Passes/OptimizationLevel.h"

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace calltailor {

struct Stage {
  llvm::Module &M;
  llvm::ModuleAnalysisManager &Analyses;
  /// Null when the pass runs alone, outside a default pipeline.
  llvm::PassBuilder *Builder;
  llvm::OptimizationLevel Level;
  bool AtLink;

  bool optimizes() const { return Level != llvm::OptimizationLevel::O0; }
  bool inlines() const { return Builder && optimizes(); }
  llvm::FunctionAnalysisManager &functionAnalyses() const;
  ConstantFolder folderFor(llvm::Function &F) const {
    return {F, functionAnalyses()};
  }

  /// Drops what is cached about one function, or about everything.
  void invalidate(llvm::Function &F) const;
  void invalidate() const;

  template <class Pass> void run(Pass &&P) const {
    Analyses.invalidate(M, P.run(M, Analyses));
  }
  /// Runs a function pass, and says whether it changed anything.
  template <class Pass> bool run(Pass &&P, llvm::Function &F) const {
    llvm::FunctionAnalysisManager &Manager = functionAnalyses();
    llvm::PreservedAnalyses Kept = P.run(F, Manager);
    Manager.invalidate(F, Kept);
    return !Kept.areAllPreserved();
  }

  /// Propagates constants through \p F and removes what they make dead.
  void fold(llvm::Function &F) const;
  /// The same without InstCombine, which turns a test of constant data into
  /// arithmetic on its index and so hides that a loop reads the data.
  void propagate(llvm::Function &F) const;

  /// Runs the inliner and the simplification pipeline again. Only \p Changed
  /// and the functions that the inliner then touches are simplified.
  void reoptimize(llvm::ArrayRef<llvm::WeakVH> Changed) const;
};

/// The functions behind the handles that still exist.
llvm::SmallVector<llvm::Function *>
survivors(llvm::ArrayRef<llvm::WeakVH> Handles);

} // namespace calltailor
