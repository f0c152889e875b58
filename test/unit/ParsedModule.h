// ParsedModule.h: a module from text, with the smallest host that can serve it.
#pragma once

#include "llvm-passes/support/Host.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SourceMgr.h"

#include <gtest/gtest.h>

namespace calltailor {

class ParsedModule final : public Host {
public:
  explicit ParsedModule(const std::string &Text) {
    llvm::SMDiagnostic Failure;
    M = llvm::parseAssemblyString(Text, Failure, Context);
    if (!M)
      llvm::report_fatal_error(Failure.getMessage());
    Builder.registerModuleAnalyses(Modules);
    Builder.registerCGSCCAnalyses(Groups);
    Builder.registerFunctionAnalyses(Functions);
    Builder.registerLoopAnalyses(Loops);
    Builder.crossRegisterProxies(Loops, Functions, Groups, Modules);
  }

  llvm::OptimizationLevel level() const override {
    return llvm::OptimizationLevel::O2;
  }
  llvm::FunctionAnalysisManager &analyses() override { return Functions; }

  llvm::Function &function(llvm::StringRef Name) {
    return *M->getFunction(Name);
  }
  /// The instruction of this name in the function "f".
  llvm::Instruction &named(llvm::StringRef Name) {
    return *llvm::find_if(
        llvm::instructions(function("f")),
        [&](llvm::Instruction &I) { return I.getName() == Name; });
  }
  llvm::Constant *integer(unsigned Bits, uint64_t Value) {
    return llvm::ConstantInt::get(Context, llvm::APInt(Bits, Value));
  }

  llvm::LLVMContext Context;
  std::unique_ptr<llvm::Module> M;

private:
  llvm::PassBuilder Builder;
  llvm::LoopAnalysisManager Loops;
  llvm::FunctionAnalysisManager Functions;
  llvm::CGSCCAnalysisManager Groups;
  llvm::ModuleAnalysisManager Modules;
};

} // namespace calltailor
