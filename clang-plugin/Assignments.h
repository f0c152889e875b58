// Assignments.h: what the text of a function does to its local variables.
// It looks at no callee and no flow graph, so the answers are guesses.
#pragma once

#include "clang/AST/Expr.h"
#include "clang/AST/ParentMap.h"

namespace calltailor {

struct Assignment {
  /// The bytes of the variable that it changes.
  uint64_t Offset, Size;
  /// Null if the new value is not written there, as in ++n or scan(&n).
  clang::Expr *Value;
  /// Whether it has surely run before the use that was asked about.
  bool IsCertain;
};

class Assignments {
public:
  explicit Assignments(const clang::FunctionDecl &F);

  /// Those of \p Variable that \p Use may see, in the order of the text.
  llvm::SmallVector<Assignment> before(const clang::VarDecl &Variable,
                                       const clang::Stmt &Use) const;
  /// Whether code that is taken to only read it could write it.
  bool isLent(const clang::VarDecl &Variable) const {
    return Lent.contains(&Variable);
  }

private:
  struct Span {
    unsigned Begin = 0, End = 0;
  };
  struct Write {
    Assignment What;
    const clang::Stmt *By;
  };

  void number(clang::Stmt &S, unsigned &Next);
  void classify(clang::DeclRefExpr &Use);
  enum class Access : uint8_t { Reads, Lends, Writes };
  Access accessTo(const clang::Expr &Part) const;
  bool mayRepeat(const clang::Stmt &S, const clang::Stmt &Use) const;

  const clang::ASTContext &Context;
  clang::ParentMap Parents;
  llvm::DenseMap<const clang::Stmt *, Span> Spans;
  llvm::DenseMap<const clang::ValueDecl *, llvm::SmallVector<Write, 1>> Writes;
  llvm::DenseSet<const clang::ValueDecl *> Lent;
};

/// 0 if the size is not a constant.
uint64_t sizeInBytes(clang::QualType Type, const clang::ASTContext &Context);
/// Nothing for what is no field, or a field that has no bytes of its own.
std::optional<uint64_t> offsetOf(const clang::ValueDecl &Member);
/// Both are null unless \p S is a plain assignment.
std::pair<clang::Expr *, clang::Expr *> sidesOfAssignment(clang::Stmt &S);
/// The operand of std::move or std::forward, or null.
clang::Expr *forwardedBy(clang::Stmt &S);

} // namespace calltailor
