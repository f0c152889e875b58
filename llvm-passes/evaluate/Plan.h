// Plan.h: decides whether a loop may be evaluated, and whether that pays.
// Nothing here changes the IR.
#pragma once

#include "llvm-passes/evaluate/Tracer.h"

namespace calltailor {

struct Decision {
  std::optional<Trace> Plan;
  /// Neither is set if the loop has nothing to do with constant data.
  MaybeRefusal Why;
};

MaybeRefusal whyNotEvaluate(const llvm::Loop &L, llvm::OptimizationLevel Level);
Decision planLoop(llvm::Loop &L, const BindingTimes &Times);

} // namespace calltailor
