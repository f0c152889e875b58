// CallArguments.h: prepares what a call passes to marked parameters.
#pragma once

#include "clang/AST/Expr.h"

namespace calltailor {

/// Replaces each such argument that the language can evaluate by its value, so
/// that a constexpr call is a constant at every -O level and at any depth.
/// \p InDefault says that the call is part of a default argument or a default
/// member initializer, where a source location is that of each later use.
void foldMarkedArguments(const clang::FunctionDecl &Callee,
                         llvm::MutableArrayRef<clang::Expr *> Args,
                         bool InDefault);

/// Names the caller's parameters that reach a marked one, for missed remarks.
void nameSourceParameters(const clang::FunctionDecl &Callee,
                          llvm::ArrayRef<clang::Expr *> Args);

} // namespace calltailor
