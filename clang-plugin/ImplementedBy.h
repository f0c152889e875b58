// ImplementedBy.h: resolves and checks the arguments of implemented_by, and
// makes the anchors that carry them into IR.
#pragma once

#include "clang/AST/Decl.h"
#include "llvm/ADT/DenseMap.h"

namespace clang {
class CodeGenOptions;
class Sema;
} // namespace clang

namespace calltailor {

/// A static_cast, which picks from an overload set. Null after an error.
clang::Expr *convertTo(clang::Sema &S, clang::QualType Type, clang::Expr &From);

/// Replaces overload sets by the functions in them that fit \p F.
bool resolveImplementations(clang::Sema &S, clang::FunctionDecl &F,
                            llvm::SmallVectorImpl<clang::Expr *> &Names);

/// Whether \p Candidate has the type of \p F, or of a vector form of it.
bool canImplement(const clang::FunctionDecl &F,
                  const clang::FunctionDecl &Candidate);

class Implementations {
public:
  explicit Implementations(const clang::CodeGenOptions &CodeGen)
      : CodeGen(CodeGen) {}

  /// Checks the attributes of \p Written, and adds variables for the code
  /// generator if they say something new.
  void add(clang::Sema &S, clang::FunctionDecl &Written,
           llvm::SmallVectorImpl<clang::VarDecl *> &Anchors);

  /// Whether constant evaluation and a run-time call can run different code.
  bool servesConstexpr() const { return ServesConstexpr; }

private:
  using Functions = llvm::SmallVector<clang::FunctionDecl *, 2>;
  bool record(clang::FunctionDecl &F, const Functions &New,
              clang::SourceLocation At);

  const clang::CodeGenOptions &CodeGen;
  /// By canonical declaration. The scalar implementation is first, or null.
  llvm::DenseMap<const clang::FunctionDecl *, Functions> Known;
  llvm::DenseSet<std::pair<const clang::FunctionDecl *, clang::SourceLocation>>
      Checked;
  bool ServesConstexpr = false;
};

} // namespace calltailor
