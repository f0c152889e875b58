// ArgumentFacts.h: what a copy may assume about an argument of a call.
// Nothing here changes a function.
#pragma once

#include "llvm-passes/analysis/KnownMemory.h"
#include "llvm-passes/specialize/Key.h"

namespace calltailor {

struct FactWishes {
  /// Whether the bytes that a read finds are worth knowing. By default all are.
  llvm::function_ref<bool(const Access &)> IsWanted = nullptr;
  /// Whether bytes that may change during the call are of use, as they are only
  /// to the evaluator.
  bool MayChange = false;
  /// Whether they are, even if they lead to no constant data or code.
  bool WantsNumbers = false;
};

/// \p Formal is the parameter, in the body to be copied, that receives argument
/// \p ArgNo of \p Call.
std::optional<ArgumentFact> findFact(llvm::CallBase &Call, unsigned ArgNo,
                                     llvm::Argument &Formal, KnownMemory &Known,
                                     FactWishes Wishes = {});

/// Whether \p Fact is only about a writable state. A copy for it
/// would gain nothing, and keep its calls from the run-time compiler.
bool isAboutState(const ArgumentFact &Fact, llvm::Argument &Formal);

} // namespace calltailor
