// Declarations.h: what the AST says about the functions that could be marked.
#pragma once

#include "suggest/Facts.h"

namespace clang {
class ASTContext;
class FunctionDecl;
class HeaderSearch;
} // namespace clang

namespace llvm {
class Function;
} // namespace llvm

namespace calltailor {

/// Nothing if a mark on \p F is impossible or pointless. Otherwise the
/// arguments of \p Code get the names of their parameters, as under a mark.
std::optional<Candidate> candidateOf(const clang::FunctionDecl &F,
                                     llvm::Function &Code, bool MayEdit);

bool isInSystemHeader(const clang::FunctionDecl &F,
                      clang::HeaderSearch &Headers);

/// Every function that one file defines.
NameIndex namesIn(const clang::ASTContext &Context);
void mergeNames(NameIndex &Into, NameIndex From);

} // namespace calltailor
