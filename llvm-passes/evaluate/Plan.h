// Plan.h: decides whether what a trace has found may be emitted, and whether it
// pays. Nothing here changes the IR.
#pragma once

#include "llvm-passes/evaluate/Tracer.h"

namespace calltailor {

/// The states of a trace that can be reached, and what they add up to.
class Plan {
public:
  Plan(const FlowGraph &Graph, const Trace &Found, const Evaluation &With);

  /// Over all states in a loop and in those within it.
  struct Totals {
    uint64_t Entries = 0, Iterations = 0, AllIterations = 0;
    uint64_t Remaining = 0, Reads = 0, Choices = 0, LocalIndices = 0,
             RunTimeBranches = 0;
    /// Instructions, each weighted by how likely an iteration is to run it.
    double SavedWork = 0, RemainingWork = 0;
    bool IsUndefined = false, Advances = false, FallsBack = false;
    llvm::Instruction *LostAt = nullptr;
    /// What differs from one iteration to the next, unless it only counts.
    llvm::SmallSetVector<Variable, 2> Cursor;

    bool isUnrolled() const { return Iterations > Entries; }
  };
  const Totals &totalsOf(const llvm::Cycle &Loop) const;

  /// A reason to trace again with less.
  struct Objection {
    /// The header of the loop that stays, or null.
    llvm::BasicBlock *Header;
    /// What must no longer steer. If there is nothing, the loop is not counted.
    llvm::SmallVector<Variable, 2> Banned;
    MaybeRefusal Why;
  };
  llvm::SmallVector<Objection, 0> objections() const;
  /// Against the states of one block being so many.
  Objection objectionTo(llvm::BasicBlock &Block, MaybeRefusal Why) const;

  /// Whether emitting it would give more than LLVM's own passes do.
  bool changesAnything() const { return HasGain; }
  unsigned statesOf(const llvm::BasicBlock &Block) const {
    return Copies.lookup(&Block);
  }

  const FlowGraph &Graph;
  /// Each after one of its predecessors.
  llvm::SmallVector<const State *, 0> States;
  llvm::DenseMap<const State *, unsigned> IncomingEdges;

private:
  void findStates();
  void addUp(const State &S, double Weight);
  Variable variableOf(const State &S, size_t KeyIndex) const;
  MaybeRefusal whyNotUnroll(const llvm::Cycle &Loop, bool IsNested) const;
  void judge(const llvm::Cycle &Loop, bool InCounted, bool InSteered,
             llvm::SmallVectorImpl<Objection> &Found) const;
  MaybeRefusal whyNotDuplicate(llvm::BasicBlock &Block) const;

  const Trace &Found;
  const Evaluation &With;
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> Copies;
  llvm::DenseMap<const llvm::Cycle *, Totals> Sums;
  bool HasGain = false;
};

} // namespace calltailor
