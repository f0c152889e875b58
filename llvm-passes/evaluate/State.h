// State.h: a point in a context, with what is known on the way in, and what
// running from there has shown.
#pragma once

#include "llvm-passes/evaluate/ResumePoints.h"

namespace calltailor {

struct State;

struct Edge {
  State *To = nullptr;
  /// The block by which the phis there choose, or null.
  llvm::BasicBlock *From = nullptr;
  /// A value that the edge defines, and what it then is.
  llvm::Value *Subject = nullptr, *Becomes = nullptr;
  /// The call whose arguments it passes, or null.
  llvm::CallBase *Entered = nullptr;
  /// For a guess that holds, what the subject has compared equal to.
  llvm::Constant *Case = nullptr;

  /// What gives \p V its value at \p Target.
  llvm::Value &sourceOf(llvm::Value &V, const ProgramPoint &Target) const;
};

/// How a state ends.
enum class Exit : uint8_t {
  /// It has not run to its end yet.
  Open,
  /// The last instruction is a terminator that stays, with an edge for each
  /// successor.
  Branch,
  /// The last instruction gives way to the one edge. It is a branch that is
  /// decided, a call that is entered, or the end of a frame.
  Jump,
  /// The last instruction hides a branch. The edges are for true and false.
  Choice,
  /// The subject of the edges is compared with their cases. The last edge has
  /// none, and is for all other values.
  Test,
  /// The last instruction reads past the end of constant data.
  Undefined,
};

struct State {
  ProgramPoint *At;
  const Context *Key;
  /// By their position among the point's inputs. The others are unknown.
  llvm::SmallVector<std::pair<unsigned, AbstractValue>, 0> Inputs;
  AbstractMemory Memory;
  Records Open;
  /// What has made a fetch fail on the way here, if none has succeeded since.
  llvm::Instruction *Loss = nullptr;
  /// Stands for the addresses that were read on the first way here.
  uint64_t Trail = 0;
  size_t Number = 0;
  llvm::SmallVector<State *, 1> Predecessors{};
  /// What is known has changed since it has run.
  bool MustRun = true;
  /// A wider state has taken its place.
  bool IsSuperseded = false;

  // Its place among the iterations, on one of the ways here.
  /// The state at the header of its loop, which may be this one.
  State *Header = nullptr;
  /// At a header: the one of the loop around it, and those of the iteration
  /// before and of the first.
  State *Outer = nullptr, *Previous = nullptr, *First = nullptr;
  unsigned Iteration = 0;

  struct Fold {
    llvm::Instruction *At;
    AbstractValue Value;
    /// See Transfer::Outcome.
    llvm::Constant *End;
  };
  struct Result {
    Exit How = Exit::Open;
    /// Null if an argument is tested before anything runs.
    llvm::Instruction *Last = nullptr;
    llvm::SmallVector<Edge, 1> Next;
    llvm::SmallVector<Fold, 0> Folds;
    /// What keeps a fetch from folding here.
    llvm::Instruction *LostAt = nullptr;
    /// As the cost model has them: what remains, and the time that has gone.
    unsigned Size = 0, Time = 0, Saved = 0;
    unsigned Reads = 0, LocalIndices = 0;
    /// Callees, selects and local array slots that constant data chose.
    unsigned Choices = 0;
    bool ReadsMarked = false, IsDecidedByData = false, FoldsMemory = false,
         Leaves = false;
  } Ran{};

  bool branchesAtRunTime() const {
    return Ran.Next.size() > 1 &&
           !llvm::isa_and_nonnull<llvm::InvokeInst>(Ran.Last);
  }
  /// The instructions that it has run, the last one too.
  llvm::iterator_range<llvm::BasicBlock::iterator> instructions() const {
    auto Begin = At->At->getIterator();
    return {Begin, Ran.Last ? std::next(Ran.Last->getIterator()) : Begin};
  }
  /// Finds its place among the iterations, as a successor of \p From.
  void follow(const State &From);
};

/// The variables whose values differ between two contexts.
llvm::SmallVector<CursorValue, 2> differences(const Context &Before,
                                              const Context &After);

} // namespace calltailor
