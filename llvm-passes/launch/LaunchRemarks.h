// LaunchRemarks.h: tells the user which kernel a call of a stub will run.
#pragma once

#include "llvm-passes/launch/Variants.h"
#include "llvm-passes/specialize/Engine.h"

namespace calltailor {

struct LaunchOutcome {
  /// In the order in which a launch tries them.
  llvm::SmallVector<Variant, 0> Variants;
  /// Why other constants have none.
  Refusal Why = Reason::NoVariant;
  /// Whether this file knows that the variants exist.
  bool IsSure = false;
  /// Those of the block, for a stub that serves only one.
  uint64_t Threads = 0;
};

void reportLaunch(llvm::CallBase &Call, const LaunchOutcome &Decided,
                  KnownMemory &Memory, Engine &Copies);

} // namespace calltailor
