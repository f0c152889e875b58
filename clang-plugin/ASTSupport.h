// ASTSupport.h: small helpers for annotations and diagnostics on the AST.
#pragma once

#include "clang-plugin/Annotations.h"

#include "clang/AST/Attr.h"
#include "clang/AST/Decl.h"

namespace calltailor {

void error(clang::DiagnosticsEngine &Diags, clang::SourceLocation At,
           const llvm::Twine &Message);
/// Obeys -w and -Werror, which a custom diagnostic would not.
void warning(clang::DiagnosticsEngine &Diags, clang::SourceLocation At,
             const llvm::Twine &Message);
/// The qualified name in quotes.
std::string quoted(const clang::NamedDecl &D);

/// The identifier that a marks file means, which the source may spell in
/// another normal form of Unicode.
clang::IdentifierInfo &identifierFor(clang::IdentifierTable &All,
                                     llvm::StringRef Written);

/// Nothing if \p Any is not one of our annotations.
std::optional<Annotation> decode(const clang::Attr &Any);
bool isAnnotation(const clang::Attr &Any, Annotation::Kind Is);
const clang::AnnotateAttr *findAnnotation(const clang::Decl &D,
                                          Annotation::Kind Is);
/// Each of \p Args is a ConstantExpr, or depends on a template parameter.
void annotate(clang::Decl &D, const Annotation &What, clang::SourceLocation At,
              llvm::MutableArrayRef<clang::Expr *> Args = {});
bool isMarked(const clang::ParmVarDecl &Param);
/// Those that its callee has parameters for.
llvm::MutableArrayRef<clang::Expr *> argumentsOf(clang::CallExpr &Call);

/// A number that tells the mark at \p At on \p F from all others, also from
/// those that precompiled code brings.
uint64_t identityOf(const clang::FunctionDecl &F, clang::SourceLocation At,
                    size_t Detail);
/// A used variable with an annotation. It holds \p Addresses, so Clang emits
/// them even if nothing else refers to them. They cannot be arguments of the
/// annotation: Clang takes two lists of those with one 32-bit hash for equal.
clang::VarDecl *makeAnchor(clang::ASTContext &Context, uint64_t Identity,
                           const Annotation &What, clang::SourceLocation At,
                           llvm::ArrayRef<clang::Expr *> Addresses);

/// For an anchor, or as the arguments of an annotation.
clang::Expr *addressOf(clang::FunctionDecl &F, clang::SourceLocation At);
clang::Expr *addressOf(clang::VarDecl &Variable, clang::SourceLocation At);
clang::Expr *integerConstant(clang::ASTContext &Context,
                             const llvm::APSInt &Value,
                             clang::SourceLocation At);
/// The function whose address a folded argument is, or null.
clang::FunctionDecl *functionIn(const clang::Expr &Folded);

/// Whether two function types are called alike: noexcept, noreturn and a const
/// on the result make no difference.
bool isSameSignature(clang::ASTContext &Context, clang::QualType A,
                     clang::QualType B);

} // namespace calltailor
