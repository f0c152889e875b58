// KnownConstructs.h: the parts of LLVM's IR whose effect on control is known.
// Invariant: what a later LLVM adds counts as unknown until it is listed here,
// unless LLVM's own attributes say that it just returns.
#pragma once

#include "llvm/IR/InstrTypes.h"

#include <optional>
#include <string>

namespace calltailor {

enum class ControlEffect : uint8_t {
  /// It does nothing that the CFG or an ordinary call could not.
  None,
  /// Its result depends on which function it stands in.
  InspectsFrame,
  /// It lets an exception handler that is a function of its own use the frame.
  SharesFrame,
  ReturnsTwice,
  Unknown,
};

ControlEffect controlEffectOf(const llvm::Function &Intrinsic);

/// These give the name of the first one that is not known.
std::optional<std::string> unknownAttributeOf(const llvm::Function &F);
std::optional<std::string> unknownBundleOf(const llvm::CallBase &Call);

} // namespace calltailor
