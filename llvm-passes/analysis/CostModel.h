// CostModel.h: what an instruction costs, in time and in size, and what it
// saves once an operand is constant. Evaluating, following and suggesting all
// ask here. The unit is one simple instruction of the target.
#pragma once

#include "llvm/Analysis/TargetTransformInfo.h"

namespace calltailor {

class CostModel {
public:
  explicit CostModel(const llvm::TargetTransformInfo &Target)
      : Target(Target) {}

  struct Cost {
    unsigned Time = 0, Size = 0;
  };
  /// For a call, without what the callee does.
  Cost of(const llvm::Instruction &I) const;

  /// The time that the user of \p Operand saves if that is a constant, even if
  /// the others are not.
  static unsigned savedBy(const llvm::Use &Operand);

  static constexpr unsigned Load = 1, UnknownCall = 16;
  /// Of a comparison with its branch.
  static constexpr unsigned Test = 3;

private:
  const llvm::TargetTransformInfo &Target;
};

/// Without the calls of \p Ignored.
uint64_t codeSizeOf(llvm::BasicBlock &Block,
                    llvm::FunctionAnalysisManager &Analyses,
                    const llvm::Function *Ignored = nullptr);

} // namespace calltailor
