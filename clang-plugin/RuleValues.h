// RuleValues.h: reads a listed value of a marks file, as the source would spell
// it.
#pragma once

#include "clang/AST/Decl.h"

namespace clang {
class Preprocessor;
} // namespace clang

namespace calltailor {

/// A constant for the list of \p Param, or null. Names are looked up from \p F.
clang::Expr *listedValue(llvm::StringRef Text, clang::FunctionDecl &F,
                         clang::ParmVarDecl &Param,
                         clang::Preprocessor &Macros);

} // namespace calltailor
