// Baseline.h: does to a module what a build without marks does, so that no mark
// gets credit for it. Functions with loops mostly stay calls, to be measured.
#pragma once

#include "llvm-passes/support/Host.h"
#include "llvm-passes/support/PassContext.h"
#include "suggest/Facts.h"

namespace calltailor {

/// The engine's host in this tool, which takes no remarks.
class QuietHost final : public Host {
public:
  explicit QuietHost(const PassContext &Ctx) : Ctx(Ctx) {}

  llvm::OptimizationLevel level() const override { return Ctx.Level; }
  llvm::FunctionAnalysisManager &analyses() override {
    return Ctx.functionAnalyses();
  }
  bool wantsRemarks(const llvm::Function &) override { return false; }
  void report(const Remark &) override {}
  bool allowsSteps(uint64_t Steps) override {
    return (Spent.Steps += Steps) <= Limit.Steps;
  }
  bool allowsCopyOf(const llvm::Function &F) override {
    constexpr uint64_t Overhead = 100;
    return (Spent.Copied += F.getInstructionCount() + Overhead) <= Limit.Copied;
  }

  Effort Spent, Limit;

private:
  const PassContext &Ctx;
};

/// \p Optimizes is whether the project's own flags do.
void makeBaseline(const PassContext &Ctx, bool Optimizes);

/// Whether an optimized build gives each call of \p F a body of its own.
bool isInlinedAnyway(const llvm::Function &F);

} // namespace calltailor
