// KernelLaunches.h: records the constants and the block at the launches of
// marked kernels. Device IR has no host code, so only the AST can tell both
// sides of them. A constant too many costs a kernel, and never changes what
// runs: the host picks a kernel by the values that it has at run time.
#pragma once

#include "clang-plugin/FindLaunches.h"

#include "llvm/ADT/MapVector.h"

namespace calltailor {

/// Why \p Param of a kernel cannot have a constant, or nothing.
std::string whyNoLaunchConstant(const clang::ParmVarDecl &Param);

/// Marks \p F as a kernel with marked parameters.
void markKernel(clang::FunctionDecl &F,
                llvm::SmallVectorImpl<clang::VarDecl *> &Anchors);

class KernelLaunches {
public:
  /// The name by which -Rpass-missed= asks for the remarks.
  static constexpr llvm::StringLiteral PassName = "calltailor-specialize";

  explicit KernelLaunches(bool WantsRemarks) : WantsRemarks(WantsRemarks) {}

  /// In each of these, \p Within is null for an initializer.
  void noteReference(const clang::DeclRefExpr &Reference,
                     const clang::FunctionDecl *Within);
  void noteCall(clang::CallExpr &Call, const clang::FunctionDecl *Within);

  /// Adds an anchor for each kernel that is launched with a constant or with a
  /// known block.
  void finish(clang::ASTContext &Context,
              llvm::SmallVectorImpl<clang::VarDecl *> &Anchors);

private:
  using Calls = llvm::SmallVector<
      std::pair<clang::CallExpr *, const clang::FunctionDecl *>, 1>;

  /// What the marked parameters of \p F are in each of its copies.
  std::vector<Scope> copiesOf(const clang::FunctionDecl *F, Guesser &Values);
  void search(LaunchFinder &Finder, Guesser &Values);

  bool WantsRemarks;
  llvm::MapVector<const clang::DeclRefExpr *, const clang::FunctionDecl *>
      Names;
  /// Those of functions with marks, by the callee's first declaration.
  llvm::DenseMap<const clang::FunctionDecl *, Calls> MarkedCalls;
  llvm::SmallVector<clang::CallExpr *, 0> InInitializers;
  llvm::SmallVector<const clang::FunctionDecl *, 0> WithIndirectLaunches;
  std::map<const clang::FunctionDecl *, std::vector<Scope>> Copies;
};

} // namespace calltailor
