// ParameterMarks.h: completes and checks the marks on a function's parameters.
#pragma once

#include "clang/AST/Decl.h"

namespace clang {
class Sema;
} // namespace clang

namespace calltailor {

/// Gives \p F the marks that Clang does not hand on to it: those on the
/// definition of its template, or on the lambda that it invokes.
void inheritMarks(clang::Sema &S, clang::FunctionDecl &F);

/// Checks value lists and adds what the IR needs to know beyond the bare mark.
/// \p F must not depend on a template parameter.
/// Adds to \p Anchors the variables that the code generator must get.
void completeParameterMarks(clang::FunctionDecl &F,
                            llvm::SmallVectorImpl<clang::VarDecl *> &Anchors);

/// Lets messages from the passes call \p Param by its name.
void recordName(clang::ParmVarDecl &Param);

/// Warns if the mark written on \p Param can never reach a function's body.
void checkPlacement(const clang::ParmVarDecl &Param);

/// Why \p Value cannot be in the list of \p Param; empty if it can.
std::string whyNotListed(const clang::Expr &Value,
                         const clang::ParmVarDecl &Param);

/// The integers in the value list of \p Param, whose function is no template.
llvm::SmallVector<int64_t, 0> listedIntegers(const clang::ParmVarDecl &Param);

} // namespace calltailor
