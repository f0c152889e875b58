// Decide.h: which arguments of a call count as constants, and why the others do
// not. Nothing here changes the IR.
#pragma once

#include "llvm-passes/specialize/Binding.h"
#include "llvm-passes/specialize/KnownValues.h"

#include <string>

namespace calltailor {

/// Function attribute that outlasts the splitting of a coroutine.
constexpr llvm::StringLiteral WasCoroutine = "calltailor-coroutine";

std::optional<llvm::StringRef> whyNotSpecialize(const llvm::Function &Callee);
std::optional<llvm::StringRef> whyNotRedirect(const llvm::CallBase &Call,
                                              const llvm::Function &Callee);

/// What a copy may assume about \p Formal, the parameter of the body to be
/// copied that receives argument \p ArgNo of \p Call.
std::optional<Binding> bindArgument(llvm::CallBase &Call, unsigned ArgNo,
                                    llvm::Argument &Formal, KnownValues &Known);

/// Why argument \p ArgNo of \p Call is no constant, and where one got lost.
std::string whyNotConstant(llvm::CallBase &Call, unsigned ArgNo);

/// The parameter of the caller that \p V is computed from, if there is one.
llvm::Argument *sourceParameter(llvm::Value &V);

} // namespace calltailor
