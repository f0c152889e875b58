// Tracer.h: runs a function on what is known, without changing it.
// A state is a block with what is known on entry to it. Two ways into a block
// get one state if they agree on what steers, and the rest is then merged. That
// turns the jumps of an interpreted program into branches and loops. Invariant:
// whenever the function runs a state's block by way of these edges, what the
// state knows is true.
#pragma once

#include "llvm-passes/evaluate/FlowGraph.h"
#include "llvm-passes/evaluate/FramePolicy.h"
#include "llvm-passes/evaluate/Frames.h"

#include <deque>

namespace calltailor {

struct State {
  /// The value of a steering variable: a constant, or an object and an offset.
  /// Null if it is unknown.
  using KeyPart = std::pair<llvm::Value *, int64_t>;
  struct Fold {
    llvm::Instruction *At;
    AbstractValue Value;
    /// See Machine::Outcome.
    llvm::Constant *End;
    std::optional<OffsetRange> Length = std::nullopt;
  };

  llvm::BasicBlock *Block;
  /// One part for each input and then for each key field of the block.
  std::vector<KeyPart> Key;
  llvm::SmallVector<AbstractValue, 0> Inputs;
  AbstractMemory Memory;
  size_t Number = 0;

  // How it was first reached.
  /// The state at the header of its loop, which may be this one.
  const State *Header = nullptr;
  /// At a header: the one of the loop around it, and of the iteration before.
  const State *Outer = nullptr, *Previous = nullptr;
  /// Iterations so far: of this loop, and of all.
  unsigned Iteration = 0, Depth = 0;

  /// What running the block has shown.
  struct Result {
    /// One for each successor, or a single one if Taken is set.
    llvm::SmallVector<State *, 2> Next;
    /// The only successor that can run.
    llvm::BasicBlock *Taken = nullptr;
    llvm::SmallVector<Fold, 0> Folds;
    /// A read past the end of constant data.
    llvm::Instruction *Undefined = nullptr;
    /// What keeps a dispatch from folding here.
    llvm::Instruction *LostAt = nullptr;
    unsigned Remaining = 0, Reads = 0, LocalIndices = 0;
    /// Callees, selects and local array slots that constant data chose.
    unsigned Choices = 0;
    bool IsDecidedByData = false, FoldsMemory = false;
  } Ran{};

  bool branchesAtRunTime() const {
    return !Ran.Taken && !Ran.Undefined && conditionOf(*Block->getTerminator());
  }
};

/// What a trace may do. It only ever allows less.
struct TracePolicy {
  /// By header: the loops whose counters do not tell states apart.
  llvm::SmallPtrSet<const llvm::BasicBlock *, 8> Uncounted;
  FrameNeed LeastNeed = FrameNeed::Useful;
  bool EntersMarked = true, EntersUnmarked = true, EntersRecursions = true;
  /// Nothing tells states apart.
  bool IsPlain = false;
};

struct Trace {
  std::deque<State> States;
  llvm::DenseMap<const llvm::BasicBlock *, llvm::SmallVector<const State *, 1>>
      Versions;
  /// Instructions that were run, as a measure of time.
  uint64_t Steps = 0;

  // What keeps it from being a plan.
  llvm::SmallSetVector<std::pair<llvm::CallBase *, llvm::Function *>, 4>
      MissingFrames;
  llvm::SmallSetVector<llvm::Instruction *, 4> HiddenBranches;
  /// The headers of loops that it has stopped counting on the way.
  llvm::SmallSetVector<llvm::BasicBlock *, 4> GivenUp;
  /// A block that got more states than the data read can explain.
  llvm::BasicBlock *Runaway = nullptr;
  bool IsStopped = false;
  /// Its states hold more memory than the budget allows.
  bool IsTooLarge = false;
};

/// The parts of an evaluation that outlast one trace.
struct Evaluation {
  Machine &Runner;
  BindingTimes &Times;
  Frames &Calls;
  Payoffs &Gains;
  Host &Client;
  TracePolicy Policy;
};

/// \p ShouldStop is asked each time that the code has doubled.
Trace trace(const FlowGraph &Graph, Evaluation &With,
            llvm::function_ref<bool(const Trace &)> ShouldStop);

} // namespace calltailor
