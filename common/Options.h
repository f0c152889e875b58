// Options.h: the options of the passes. They travel in the module, so that what
// was given to the compiler still holds in the linker.
#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace llvm {
class Module;
} // namespace llvm

namespace calltailor {

enum class Mode : uint8_t { Auto, Always, Off };

struct Options {
  unsigned MaxClones = 1024;
  unsigned MaxInlineSize = 20000;
  bool Follows = true;
  bool Checks = false;
  /// For tests of the evaluator: a seed for tiny budgets and missing resume
  /// points.
  unsigned Stress = 0;
  /// From the front end: the build is not made for a link that drops functions.
  bool HasOneSection = false;
  Mode Internalize = Mode::Auto;
  Mode EliminateCalls = Mode::Auto;

  /// Applies one "key=value", or "check". The error names what is wrong and
  /// what is valid.
  llvm::Error set(llvm::StringRef Setting);

  /// Records a "key=value" in the module. A later one overrides an earlier one.
  static void store(llvm::Module &M, llvm::StringRef Setting);
  static Options of(const llvm::Module &M);
};

} // namespace calltailor
