// FindLaunches.h: follows a kernel from where it is named, through variables
// and helpers, to its launches.
#pragma once

#include "clang-plugin/Guesses.h"

#include "llvm/ADT/DenseSet.h"

namespace calltailor {

struct FoundLaunch {
  const clang::FunctionDecl *Kernel;
  /// Empty if they cannot be found.
  llvm::SmallVector<Guess, 0> Args;
  /// A dim3.
  Guess Block;
  /// The call, in the function that names the kernel, that leads there.
  clang::SourceLocation At;
  /// It has the form kernel<<<...>>>(...).
  bool IsDirect;
};

class LaunchFinder {
public:
  explicit LaunchFinder(Guesser &Values) : Values(Values) {}

  void search(clang::Stmt &Code, const Scope &Within);

  std::vector<FoundLaunch> Launches;
  /// The names that have reached a launch, those that have reached another call
  /// of the runtime, and those that are launched or passed where they stand.
  llvm::DenseSet<const clang::DeclRefExpr *> Launched, Asked, Direct;

private:
  /// The way from the function that names the kernel.
  struct Way {
    Scope Within;
    clang::SourceLocation Start{};
    /// What the last helper with a parameter pack has got for it.
    llvm::SmallVector<Guess, 0> Pack{};
    unsigned Depth = 0;
  };

  void searchBody(clang::Stmt *Body, const Way &Along);
  void walk(clang::Stmt *S, const Way &Along,
            llvm::SmallVectorImpl<clang::LambdaExpr *> &Lambdas);
  void visit(clang::CallExpr &Call, const Way &Along);
  void visitRuntime(clang::CallExpr &Call, const Way &Along);
  bool passesKernel(clang::CallExpr &Call, const Way &Along);
  void noteDirect(const clang::CallExpr &Call);
  void add(clang::CallExpr &Call, clang::Expr &Kernel, const Guess &Block,
           const Way &Along,
           llvm::function_ref<
               llvm::SmallVector<Guess, 0>(const clang::FunctionDecl &)>
               ArgumentsFor);

  Guesser &Values;
  llvm::DenseSet<const clang::CXXRecordDecl *> CalledLambdas;
  unsigned Entered = 0;
};

/// Its last declaration, which has all of its marks.
const clang::FunctionDecl &kernelOf(const clang::DeclRefExpr &Name);
/// Whether \p F is an instance of a template that is given a kernel.
bool hasKernelArgument(const clang::FunctionDecl &F);

} // namespace calltailor
