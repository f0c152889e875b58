// ConstantFolder.h: the one place that computes an instruction at compile time.
// Invariant: a folded value is the one that the instruction would have given at
// run time, in this function, with its flags and on its target.
#pragma once

#include "llvm-passes/support/Host.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"

namespace calltailor {

/// Valid for as long as the analyses of its function are cached.
class ConstantFolder {
public:
  ConstantFolder(llvm::Function &F, Host &Client)
      : Client(Client),
        Library(Client.analyses().getResult<llvm::TargetLibraryAnalysis>(F)),
        Target(Client.analyses().getResult<llvm::TargetIRAnalysis>(F)) {}

  /// The value of \p I for these operands, or null.
  llvm::Constant *fold(llvm::Instruction &I,
                       llvm::ArrayRef<llvm::Constant *> Operands) const;

  /// The function of the library that \p Call goes to, or NotLibFunc.
  llvm::LibFunc libraryFunctionOf(const llvm::CallInst &Call) const;

  /// The one test of whether \p C may stand in a global's initializer, where a
  /// relocation must express it.
  bool canInitialize(llvm::Constant &C, const llvm::Module &M) const;

  /// LLVM folds a * b + c with one rounding, also for a target that uses two.
  /// This writes it as two instructions there.
  void splitMultiplyAdds(llvm::Function &F) const;

  Host &Client;

private:
  enum class Fusing : uint8_t { Never, Always, Unknown };
  /// What the back end does with the llvm.fmuladd \p I.
  Fusing fusingOf(const llvm::Instruction &I) const;
  llvm::Constant *foldMultiplyAdd(llvm::Instruction &I,
                                  llvm::ArrayRef<llvm::Constant *> Ops) const;

  const llvm::TargetLibraryInfo &Library;
  const llvm::TargetTransformInfo &Target;
};

/// Replaces the llvm.fmuladd \p I by a product and a sum, each rounded.
void splitMultiplyAdd(llvm::Instruction &I);

} // namespace calltailor
