// Work.h: what code costs, in instructions that run and in bytes.
//
// Each block gets a probe that holds the block's cost. Probes are copied,
// unrolled and inlined with their blocks, but never fold. So a copy shows both
// what it costs and what the general body would cost on the same paths.
#pragma once

#include "llvm-passes/support/PassContext.h"

#include <set>

namespace calltailor {

/// Runs \p Job with the analyses of the module's own target.
void withTarget(llvm::Module &M, llvm::OptimizationLevel Level,
                llvm::function_ref<void(const PassContext &)> Job);

/// Valid until a function that was asked about changes.
class WorkMeter {
public:
  explicit WorkMeter(const PassContext &Ctx)
      : Analyses(Ctx.functionAnalyses()) {}

  /// For one call. A recursion counts once.
  struct Work {
    double Own = 0, WithCallees = 0;
    /// With callees, by the probes.
    double Unspecialized = 0;
  };
  Work of(llvm::Function &F);
  /// How often \p Block runs in one call of its function.
  double frequency(llvm::BasicBlock &Block);
  double bytes(llvm::Function &F);

  void addProbes(llvm::Function &F);

private:
  unsigned cost(llvm::BasicBlock &Block);

  llvm::FunctionAnalysisManager &Analyses;
  llvm::DenseMap<llvm::Function *, Work> Known;
};

/// What a probe calls the function that it was made for.
uint64_t probeOf(llvm::StringRef Symbol);
void removeProbes(llvm::Function &F);
void collectProbes(llvm::Function &F, std::set<uint64_t> &Into);

} // namespace calltailor
