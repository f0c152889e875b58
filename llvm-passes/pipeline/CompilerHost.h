// CompilerHost.h: the engine's host within a pipeline of LLVM.
#pragma once

#include "common/IRMarks.h"
#include "llvm-passes/pipeline/Protection.h"
#include "llvm-passes/support/Host.h"
#include "llvm-passes/support/PassContext.h"

namespace calltailor {

class CompilerHost : public Host {
public:
  explicit CompilerHost(const PassContext &Ctx) : Ctx(Ctx) {}

  llvm::OptimizationLevel level() const override { return Ctx.Level; }
  llvm::FunctionAnalysisManager &analyses() override {
    return Ctx.functionAnalyses();
  }
  bool mayInline(const llvm::Function &F) override {
    return !isProtected(F, Protection::Implementation) &&
           !F.hasFnAttribute(marks::EntryTest) && !marks::isStub(F);
  }
  bool isNoInline(const llvm::Function &F) override {
    return hasOwnNoInline(F);
  }
  bool awaitsLink() const override { return Ctx.isPreLink(); }
  Reason whyNoBody() const override { return whyNoBodyIn(Ctx.Phase); }

private:
  const PassContext &Ctx;
};

} // namespace calltailor
