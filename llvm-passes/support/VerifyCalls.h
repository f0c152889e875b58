// VerifyCalls.h: compares a call that we have made with its callee.
// LLVM's verifier accepts a call that does not fit, and InstCombine may then
// delete it as undefined. So each is compared when it is made, and again by
// calltailor-verify.
#pragma once

#include "llvm/IR/InstrTypes.h"

#include <optional>
#include <string>

namespace calltailor {

/// In which of convention, types and attributes \p Call does not fit \p Callee.
std::optional<std::string> differenceFromCallee(const llvm::CallBase &Call,
                                                const llvm::Function &Callee);

/// Notes that the difference was in the source, as a call without a prototype
/// may have one.
void excuseDifference(llvm::CallBase &Call);

/// Reports a difference as an error.
void verifyCall(const llvm::CallBase &Call);

/// The same for all calls of the functions that we have made.
void verifyCalls(llvm::Module &M);

} // namespace calltailor
