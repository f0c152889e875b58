// KernelLaunches.h: finds the constants at the launches of marked kernels.
// Device IR has no host code, so only the AST can tell both sides of them.
// A constant too many costs a kernel, and never changes what runs: the host
// picks a kernel by the values that it has at run time.
#pragma once

#include "clang/AST/Expr.h"
#include "llvm/ADT/MapVector.h"

#include <map>

namespace calltailor {

/// Why \p Param of a kernel cannot have a constant, or nothing.
std::string whyNoLaunchConstant(const clang::ParmVarDecl &Param);

/// Marks \p F as a kernel with marked parameters.
void markKernel(clang::FunctionDecl &F,
                llvm::SmallVectorImpl<clang::VarDecl *> &Anchors);

class KernelLaunches {
public:
  /// These two together tell which variables are only ever read.
  void noteReference(const clang::DeclRefExpr &Reference);
  void noteCast(const clang::ImplicitCastExpr &Cast);
  /// A launch is a call of a kernel. \p Caller is null in an initializer.
  void noteCall(const clang::FunctionDecl &Callee,
                llvm::MutableArrayRef<clang::Expr *> Args,
                const clang::FunctionDecl *Caller);

  /// Adds an anchor for each kernel that is launched with a constant.
  void finish(llvm::SmallVectorImpl<clang::VarDecl *> &Anchors);

private:
  struct Call {
    const clang::FunctionDecl *Caller;
    llvm::MutableArrayRef<clang::Expr *> Args;
  };
  /// The values of a function's variables. An unknown one is absent or empty.
  using Variables = llvm::DenseMap<const clang::VarDecl *, clang::APValue>;

  clang::APValue valueOf(clang::Expr &E, Variables &Known,
                         clang::ASTContext &Context);
  clang::APValue valueOf(const clang::VarDecl &Variable, Variables &Known);
  /// What the marked parameters of \p F are in each of its copies.
  std::vector<Variables> copiesOf(const clang::FunctionDecl *F);

  /// By the callee's first declaration.
  llvm::MapVector<const clang::FunctionDecl *, llvm::SmallVector<Call, 1>>
      Calls;
  llvm::DenseMap<const clang::Decl *, int> OtherUsesThanReads;
  std::map<const clang::FunctionDecl *, std::vector<Variables>> Copies;
};

} // namespace calltailor
