// CallArguments.h: prepares what a call passes to marked parameters.
#pragma once

#include "clang/AST/Expr.h"

namespace calltailor {

/// Replaces each such argument that the language can evaluate by its value, so
/// that a constexpr call is a constant at every -O level and at any depth.
void foldMarkedArguments(const clang::FunctionDecl &Callee,
                         llvm::MutableArrayRef<clang::Expr *> Args);

/// Names the caller's parameters that reach a marked one, for missed remarks.
void nameSourceParameters(const clang::FunctionDecl &Callee,
                          llvm::ArrayRef<clang::Expr *> Args);

} // namespace calltailor
