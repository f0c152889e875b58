// Refusal.h: why something is left alone, and the place that is to blame.
// Whatever decides returns one of these, and only a remark turns it into text.
#pragma once

#include "llvm/IR/Instruction.h"

#include <optional>
#include <string>

namespace calltailor {

enum class Reason : uint8_t {
#define REFUSAL(Name, Text) Name,
#include "llvm-passes/support/Refusals.def"
#undef REFUSAL
};

struct Refusal {
  Refusal(Reason Why, std::string First = "", std::string Second = "")
      : Why(Why), Details{std::move(First), std::move(Second)} {}
  Refusal(Reason Why, const llvm::Instruction &Cause)
      : Why(Why), Where(Cause.getDebugLoc()) {}

  std::string text() const;

  Reason Why;
  /// Empty if the cause is the remark's own subject.
  llvm::DebugLoc Where;
  std::string Details[2];
};

using MaybeRefusal = std::optional<Refusal>;

} // namespace calltailor
