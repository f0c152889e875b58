#pragma once

#include "common/IRMarks.h"

#include "llvm/IR/PassManager.h"

namespace calltailor {

struct LowerAnnotationsPass : llvm::PassInfoMixin<LowerAnnotationsPass> {
  /// The "key=value" options for the passes.
  std::vector<std::string> Settings;
  marks::NextLink Link = marks::NextLink::None;

  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &);
  static bool isRequired() { return true; }
};

} // namespace calltailor
