// NamedFunctions.h: finds or declares the functions that
// CALLTAILOR_IMPLEMENT_LIBC and the marks files know only by name.
#pragma once

#include "clang/AST/Decl.h"

namespace clang {
class Sema;
} // namespace clang

namespace calltailor {

llvm::SmallVector<clang::FunctionDecl *>
lookUpFunctions(clang::ASTContext &Context, llvm::StringRef QualifiedName);
/// The declaration is for the code generator alone. No look-up finds it.
clang::FunctionDecl &declareFunction(clang::ASTContext &Context,
                                     llvm::StringRef QualifiedName,
                                     clang::QualType Type, bool HasCLinkage);
/// The type that Clang knows for a library function, or null.
clang::QualType libraryTypeOf(clang::ASTContext &Context, llvm::StringRef Name);

/// The macro declares a stand-in, since a header may have defined or overloaded
/// the real name. While \p F is being declared, this gives it that name if
/// nothing has it.
void nameStandIn(clang::FunctionDecl &F);
/// The functions that the stand-in \p F stands for, or else \p F.
llvm::SmallVector<clang::FunctionDecl *>
functionsMeantBy(clang::FunctionDecl &F);

/// Stops Clang from turning the calls of \p F into something that the passes
/// could not tell from other code.
void keepCalls(clang::Sema &S, clang::FunctionDecl &F);

} // namespace calltailor
