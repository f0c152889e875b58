// ColdCode.h: the places in a function where size matters more than speed.
// They are guesses, and nothing that must be right depends on them.
#pragma once

#include "llvm-passes/support/Refusal.h"

#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/PassManager.h"

namespace calltailor {

/// How often \p I has run, if there is a profile.
std::optional<uint64_t> profileCountOf(llvm::Instruction &I,
                                       llvm::FunctionAnalysisManager &Analyses);

/// Whether every way from \p I soon ends in a trap or another error.
bool isRightBeforeError(llvm::Instruction &I);

/// Valid until the function's CFG changes.
class ColdCode {
public:
  /// A new copy has no counts yet, so \p HasCounts is false for one.
  ColdCode(llvm::Function &F, llvm::FunctionAnalysisManager &Analyses,
           bool HasCounts);

  /// Why \p Call is to be small: its code is built for size, or it is cold by
  /// the profile, by an attribute, or on the way to an error.
  MaybeRefusal whySmall(llvm::CallBase &Call) const;

private:
  llvm::SmallPtrSet<const llvm::BasicBlock *, 32> Warm;
};

} // namespace calltailor
