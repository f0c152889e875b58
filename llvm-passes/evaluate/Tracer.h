// Tracer.h: runs a loop on its constants without changing it.
// A state is a block together with the constants among the values that are live
// on entry to it. A state that comes round again is reused, which is what
// iterations the jumps of an interpreted program into branches and loops.
// Invariant: whenever the loop runs a state's block by way of these edges, the
// state's constants are the real values.
#pragma once

#include "llvm-passes/evaluate/BindingTimes.h"

#include <deque>
#include <vector>

namespace calltailor {

using ConstantMap = llvm::DenseMap<const llvm::Value *, llvm::Constant *>;

struct State {
  llvm::BasicBlock *Block;
  /// One for each input of the block; null where it is known only at run time.
  std::vector<llvm::Constant *> Inputs;
  /// One for each successor, or a single one if Taken is set. Null is an exit.
  llvm::SmallVector<State *, 2> Next{};
  /// The only successor that can run.
  llvm::BasicBlock *Taken = nullptr;
  unsigned IncomingEdges = 0;
  /// The block reads past the end of the constant data.
  bool Undefined = false;
};

struct Trace {
  enum class Ending : uint8_t {
    Complete,
    RunTimeBranch,
    NeverRepeats,
    TooLarge
  };

  Ending Ended = Ending::Complete;
  /// In the order found: the first is the entry, and each other one follows a
  /// predecessor.
  std::deque<State> States;
  /// For each block, its phis and then the loop's values that are live into it.
  llvm::DenseMap<llvm::BasicBlock *, llvm::SmallVector<llvm::Instruction *>>
      Inputs;

  /// States at the header of the loop or of a loop inside it.
  uint64_t Iterations = 0;
  /// Instructions that fold away, and that remain.
  uint64_t Folded = 0, Remaining = 0;
  /// Distinct addresses of constant data that were read.
  uint64_t Reads = 0;
  /// Branches, callees and local array slots that constant data chose.
  uint64_t Choices = 0;
  /// Indices into small local arrays that became constant.
  uint64_t LocalIndices = 0;
  uint64_t RunTimeBranches = 0;
  /// The tracked phi that took the most values.
  llvm::PHINode *Busiest = nullptr;
};

/// Only the phis in \p Tracked carry constants. With \p StraightOnly the trace
/// ends at the first branch that is decided at run time.
Trace traceLoop(llvm::Loop &L, const BindingTimes &Times, const PhiSet &Tracked,
                bool StraightOnly);

/// The constant that \p V is in a block with the constants \p Known, or null.
llvm::Constant *lookUp(llvm::Value &V, const ConstantMap &Known);
/// The value of \p I, which then need not run. Poison if it cannot have one.
llvm::Constant *foldWith(llvm::Instruction &I, const ConstantMap &Known,
                         const ConstantFolder &Folder);

} // namespace calltailor
