// ForSize.h: finds the smallest form for the calls that were left with their
// data, because they are cold or built for size. A trial in a scratch module
// evaluates them all, and shows what that would emit and which blocks it needs.
// Invariant: a block is removed only if no run of the program can reach it.
#pragma once

#include "llvm-passes/support/PassContext.h"

namespace calltailor {

/// What must be made true before code may go on a trial's word.
struct Assumptions {
  /// The data that the trial has aligned.
  llvm::SmallVector<std::pair<llvm::GlobalVariable *, llvm::MaybeAlign>>
      Aligned;
  /// The inexact functions that it has looked into.
  llvm::SmallVector<llvm::Function *> OwnBodies;
};

struct SizeChoice {
  /// Of the calls that were tried.
  llvm::SmallVector<llvm::Function *> Callers, Callees;
  /// The program is smallest with a copy for each call.
  bool Evaluates = false;
  /// Otherwise the calls share their general bodies, which need none of these.
  llvm::SmallVector<llvm::BasicBlock *, 0> Unreached;
  Assumptions Assumed;
};

/// What the calls of this file need of functions that other files may call too.
struct OwnUse {
  llvm::SmallVector<llvm::CallBase *> Calls;
  llvm::SmallVector<llvm::Function *> Callers, Callees;
  /// Those that the calls may run, and that could have a private copy.
  llvm::SmallVector<llvm::Function *> Entered;
  llvm::DenseSet<llvm::BasicBlock *> Unreached;
  Assumptions Assumed;
};

/// It changes nothing in the module.
SizeChoice chooseForSize(const PassContext &Ctx,
                         llvm::ArrayRef<llvm::WeakVH> Calls);

/// The same for the calls of exported functions, without a look into \p Hidden.
OwnUse findOwnUse(const PassContext &Ctx, llvm::ArrayRef<llvm::WeakVH> Calls,
                  llvm::ArrayRef<llvm::Function *> Hidden);

/// Without a trial: as if each exported function with a mark were called, and
/// needed all of its code.
OwnUse useByOtherFiles(llvm::Module &M);

void establish(const Assumptions &Assumed);

/// Returns the functions that have changed.
llvm::SmallVector<llvm::Function *> removeUnreached(const SizeChoice &Choice);

} // namespace calltailor
