// Plan.h: decides, for each loop, whether what the solver has found may be
// emitted and whether it pays. Nothing here changes the IR.
#pragma once

#include "llvm-passes/evaluate/Policy.h"
#include "llvm-passes/evaluate/State.h"

namespace calltailor {

/// The states that can be reached, and what they add up to.
class Plan {
public:
  /// Each of \p States comes after one of its predecessors.
  Plan(llvm::Function &F, FlowGraph &Graph, llvm::ArrayRef<State *> States,
       Host &Client);

  /// Over all states in a loop and in those within it.
  struct Totals {
    uint64_t Entries = 0, Iterations = 0, AllIterations = 0;
    /// Of the code that remains, and of one copy of each part that is reached.
    uint64_t Size = 0, OwnSize = 0;
    uint64_t Reads = 0, Choices = 0, LocalIndices = 0, RunTimeBranches = 0;
    /// Each weighted by how likely an iteration is to spend it.
    double SavedTime = 0, RemainingTime = 0;
    bool ReadsMarked = false, HasLostStates = false, IsUndefined = false,
         Advances = false, FallsBack = false;
    /// Where the cursor is lost for good, and where it is tested against the
    /// most resume points.
    llvm::Instruction *LostAt = nullptr;
    const State *Resumed = nullptr;
    /// What differs from one iteration to the next.
    llvm::SmallSetVector<Variable, 2> Moving;
    /// Some of that does more than count.
    bool IsSteered = false;

    bool isUnrolled() const { return Iterations > Entries; }
  };
  const Totals &totalsOf(const FrameLoop &Loop) const;

  /// Takes from \p Allowed what does not pay or cannot be emitted. Returns
  /// whether there was any.
  bool restrict(SolverPolicy &Allowed) const;
  /// Why nothing at all is to be emitted, whatever else the solver finds.
  MaybeRefusal whyNotEmit() const;

  /// Whether emitting it would give more than LLVM's own passes do: by what it
  /// knows of memory and callees, or only by keeping paths apart.
  bool folds() const { return Folds; }
  bool splits() const { return Splits; }
  /// How many states run \p I.
  unsigned copiesOf(const llvm::Instruction &I) const {
    return Copies.lookup(&I);
  }

  llvm::Function &F;
  FlowGraph &Graph;
  const llvm::ArrayRef<State *> States;
  llvm::SmallSetVector<Frame *, 8> Entered;
  uint64_t Size = 0;

private:
  struct Objection {
    const FrameLoop *Loop;
    MaybeRefusal Why;
  };

  void addUp(const State &S, double Weight, bool IsFirst);
  MaybeRefusal whyNotUnroll(const FrameLoop &Loop, bool IsNested) const;
  void judge(const FrameLoop &Loop, bool InCounted, bool InSteered,
             llvm::SmallVectorImpl<Objection> &Found) const;
  bool keep(const Objection &Against, SolverPolicy &Allowed) const;
  const FrameLoop *unrolledAround(const ProgramPoint &At) const;
  MaybeRefusal whyNotDuplicate(llvm::Instruction &I,
                               const ProgramPoint &At) const;
  bool mergeStatesOf(const ProgramPoint &At, SolverPolicy &Allowed) const;
  bool closeLargeFrames() const;
  bool closeLostRecursions() const;

  Host &Client;
  llvm::DenseMap<const llvm::Instruction *, unsigned> Copies;
  /// Without the states that are lost.
  llvm::MapVector<const ProgramPoint *, llvm::SmallVector<const State *, 1>>
      Versions;
  llvm::DenseMap<const FrameLoop *, Totals> Sums;
  /// For each switch over what was fetched: how many more states do not know
  /// it than do, although their cursor is known.
  llvm::MapVector<const llvm::Value *, int64_t> Undecided;
  bool Folds = false, Splits = false;
};

} // namespace calltailor
