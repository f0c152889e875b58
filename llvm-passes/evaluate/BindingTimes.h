// BindingTimes.h: which values of a loop can be constant in an iteration, and
// which of them decide what the loop does. These are guesses: a wrong one costs
// time or a missed chance, never correctness.
#pragma once

#include "llvm-passes/analysis/ConstantFolder.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Instructions.h"

namespace calltailor {

using PhiSet = llvm::SmallSetVector<llvm::PHINode *, 8>;

class BindingTimes {
public:
  BindingTimes(llvm::Loop &L, ConstantFolder Folder);

  /// Whether some iteration of the loop can differ from another by a constant.
  bool hasCursor() const;
  bool readsConstantData() const { return !Reads.empty(); }
  bool comesFromData(const llvm::Value &V) const { return Data.contains(&V); }

  /// Every phi that can be constant.
  PhiSet allPhis() const;
  /// The phis that say where the loop is: those that its reads of constant data
  /// and its exits depend on.
  PhiSet cursorPhis() const;
  /// Where a run-time condition picks the cursor's next value without a branch.
  llvm::SmallVector<llvm::Instruction *> hiddenBranches() const;

  const ConstantFolder Folder;

private:
  bool mayBeConstant(const llvm::Value &V) const;
  bool mayFold(const llvm::Instruction &I) const;
  bool isHiddenBranch(const llvm::Instruction &I) const;
  void addSlice(llvm::Value &V);
  bool addExits(const llvm::Loop &Inner);

  llvm::Loop &L;
  llvm::SmallPtrSet<const llvm::Value *, 32> Possible, Data;
  llvm::SmallVector<llvm::Instruction *> Reads;
  llvm::SmallSetVector<llvm::Instruction *, 32> Cursor;
};

/// The value that a branch or switch tests, or null.
llvm::Value *conditionOf(const llvm::Instruction &Terminator);
/// For an instruction that picks out one bit: its value if that bit is set.
llvm::ConstantInt *onlyNonZeroValue(const llvm::Instruction &I);

} // namespace calltailor
