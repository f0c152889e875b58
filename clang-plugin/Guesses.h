// Guesses.h: what an expression in host code is likely to be, field by field.
// Nothing that must be right depends on a guess: a wrong one costs a kernel,
// since a launch picks by the values that it has at run time.
#pragma once

#include "clang-plugin/Assignments.h"

#include "clang/AST/ExprCXX.h"

#include <map>

namespace calltailor {

struct Guess;

struct Scalar {
  /// An integer, a floating-point number, a null pointer, or none.
  clang::APValue Number{};
  uint64_t Size = 0;
  /// For an unknown number: equal for those that are computed alike, or 0.
  size_t Symbol = 0;
  /// Where the kernels are named to which it may point.
  llvm::SmallVector<const clang::DeclRefExpr *, 1> Kernels{};
  std::shared_ptr<const Guess> Pointee{};
  /// The variable that it points to, which may yet change.
  const clang::VarDecl *Target = nullptr;
  /// It comes from a variable that other code has had the chance to change.
  bool IsDoubtful = false;

  std::optional<int64_t> bits() const;
};

struct Guess {
  /// By their offsets.
  std::map<uint64_t, Scalar> Parts;

  Scalar at(uint64_t Offset = 0) const;
  Guess pointee() const;
  Guess slice(uint64_t Offset, uint64_t Size) const;
  void put(uint64_t Offset, const Guess &Part);
  void replace(uint64_t Offset, uint64_t Size, const Guess &Part);
};

/// What is known within one call of a function.
struct Scope {
  /// Those of the callers too, which a lambda may name.
  llvm::DenseMap<const clang::VarDecl *, Guess> Parameters;
  Guess This;
  mutable llvm::DenseMap<const clang::Expr *, Guess> Computed;
};

class Guesser {
public:
  explicit Guesser(clang::ASTContext &Context) : Context(Context) {}

  /// For a glvalue, what its object holds.
  Guess of(clang::Expr &E, const Scope &Within);
  /// What \p Variable holds when \p Use runs.
  Guess ofVariable(const clang::VarDecl &Variable, const clang::Stmt &Use,
                   const Scope &Within);
  Scope enter(const clang::FunctionDecl &Callee,
              llvm::ArrayRef<clang::Expr *> Args, const Scope &Within);
  /// \p Value as a parameter of type \p To receives it.
  Guess convert(Guess Value, clang::QualType To) const;

private:
  Guess compute(clang::Expr &E, const Scope &Within);
  Guess ofName(clang::DeclRefExpr &Name, const Scope &Within);
  Guess ofCast(clang::CastExpr &Cast, const Scope &Within);
  Guess ofElement(clang::ArraySubscriptExpr &Element, const Scope &Within);
  Guess ofList(clang::QualType Type, llvm::ArrayRef<clang::Expr *> Inits,
               const Scope &Within);
  Guess ofConstructor(clang::CXXConstructExpr &Call, const Scope &Within);
  Guess ofCall(clang::CallExpr &Call, const Scope &Within);
  Guess ofNumber(clang::Expr &E, const Scope &Within);

  clang::ASTContext &Context;
  std::map<const clang::FunctionDecl *, Assignments> Assigned;
  unsigned Depth = 0, Steps = 0;
};

} // namespace calltailor
