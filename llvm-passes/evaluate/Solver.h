// Solver.h: runs a function on what is known, without changing it.
// Two ways to a point get one state if their contexts are equal, and the rest
// is then joined. That turns the jumps of an interpreted program into branches
// and loops. There is one worklist: facts only weaken, and nothing restarts.
// Invariant: once it is solved, whenever the function reaches a state by way of
// these edges, what the state knows is true. That holds whichever state an edge
// is given, so the policy may change at any time.
#pragma once

#include "llvm-passes/analysis/CostModel.h"
#include "llvm-passes/evaluate/Policy.h"
#include "llvm-passes/evaluate/State.h"

#include <set>

namespace calltailor {

class Solver {
public:
  Solver(llvm::Function &F, const Premises &Given, FlowGraph &Graph,
         SolverPolicy &Allowed, Payoffs &Gains, Host &Client);

  enum class Progress : uint8_t {
    Solved,
    /// The code has doubled, so it is time to ask whether it pays.
    Grown,
    /// It has run out of memory, or of time with no fallback to leave for.
    Abandoned,
  };
  Progress run();
  /// The states that can be reached, each after one of its predecessors.
  llvm::ArrayRef<State *> states() const { return Reachable; }
  /// Lets all of them follow a policy that has changed.
  void reconsider();

  /// Whether running each state again leaves all as it is.
  bool isFixedPoint();

  /// Why states have been sent to the fallback, if a budget has ended.
  MaybeRefusal Exhausted;
  /// The headers at which a cursor has taken too many values.
  llvm::SmallPtrSet<const llvm::Instruction *, 4> Widened;
  uint64_t Steps = 0;
  Transfer Values;

private:
  /// What the states of a loop have done so far.
  struct Signs {
    bool Reads = false, ReadsMarked = false, IndexesLocals = false,
         Branches = false;
    llvm::SmallVector<State *, 0> Headers;
  };
  /// What a state hands to its successors, beside values and memory.
  struct Path {
    Records Open;
    llvm::Instruction *Loss = nullptr;
    uint64_t Trail = 0;
    bool IsLost = false;
  };

  // Solver.cpp: the worklist, and the state that an edge goes to.
  void schedule(State &S);
  bool isStale(const State &S) const;
  void findReachable();
  bool isMerged(Variable Name, const FrameLoop *Loop) const;
  static uint32_t bitOf(unsigned Field) { return 1U << (Field % 32); }
  bool hasSteered(unsigned Field, llvm::Value &Held) const;
  void addPushed(const AbstractMemory &Memory, Context &Into) const;
  Context contextAt(const ProgramPoint &To, const State &Arriving) const;
  const Context &intern(const ProgramPoint &To, Context Wanted);
  bool widen(const State &Arriving);
  bool stopCounting(const State &Arriving);
  bool join(State &Old, const State &New);
  void leave(State &From, Edge Way, ProgramPoint &To, Path Along);

  // SolverStep.cpp: the instructions of one state.
  void step(State &Here);
  bool execute(State &Here, llvm::Instruction &I, Path &Along);
  bool decideGuard(State &Here, llvm::CallInst &I, Path &Along);
  bool repeats(const Frame &Caller, const llvm::Function &Callee,
               llvm::ArrayRef<llvm::Constant *> Start) const;
  Frame *frameFor(State &Here, llvm::CallBase &Call, const Path &Along);
  bool fork(State &Here, llvm::Instruction &I, const Path &Along);
  bool guess(State &Here, llvm::Value &V, Path &Along);
  void finish(State &Here, llvm::Instruction &End, const Path &Along);
  void noteFields(llvm::Instruction &I, Roles Does, AbstractValue Known);
  void noteFetch(State &Here, llvm::Instruction &I, Transfer::Outcome &Done,
                 Path &Along);
  void countChoices(llvm::Instruction &I, State::Result &Ran);
  CostModel::Cost costOf(llvm::Instruction &I);

  llvm::Function &F;
  const Premises &Given;
  FlowGraph &Graph;
  SolverPolicy &Allowed;
  Payoffs &Gains;
  Host &Client;
  const CostModel Costs;
  ResumePoints Resumes;

  std::deque<State> States;
  std::set<Context> Contexts;
  llvm::DenseMap<std::pair<ProgramPoint *, const Context *>, State *> ByKey;
  std::set<std::pair<llvm::SmallVector<unsigned, 12>, size_t>> Pending;
  /// Those that wait until all else is known, and those that must run again
  /// when a cursor is saved.
  llvm::SetVector<State *> Waiting, Guessing;
  bool IsLastWord = false, HasFallback = false;
  size_t GuessedAt = 0;
  llvm::SmallVector<State *, 0> Reachable;

  /// The iterations of one run of a loop that have read the same addresses.
  llvm::DenseMap<std::pair<State *, uint64_t>, llvm::SmallVector<State *, 1>>
      Repeats;
  /// By header, the variables that some of its contexts leave out.
  llvm::DenseMap<const ProgramPoint *,
                 llvm::SmallVector<llvm::SmallVector<Variable, 2>, 1>>
      Widenings;
  llvm::DenseSet<std::pair<const ProgramPoint *, const Context *>> WideContexts;
  /// The stacks whose depth the data does not bound. They are no part of any
  /// context, and what is popped from them is guessed.
  llvm::SmallPtrSet<llvm::Value *, 2> GrowingStacks;
  llvm::DenseMap<std::pair<ProgramPoint *, State *>, unsigned> Variants;
  llvm::DenseMap<const FrameLoop *, Signs> LoopSigns;
  /// What was known of the arguments of each frame when it was first entered.
  llvm::DenseMap<const Frame *, llvm::SmallVector<llvm::Constant *, 0>> Starts;
  /// Where marked data has been read.
  llvm::DenseSet<llvm::Constant *> Addresses;
  /// The fetches and guards that have had a known operand.
  llvm::DenseSet<llvm::Instruction *> Succeeded;
  llvm::DenseMap<llvm::Instruction *, CostModel::Cost> KnownCosts;
  uint32_t SteeringFields = 0;
  uint64_t Size = 0, NextCheck = 0;
  /// For isFixedPoint: the edges of the state that runs again.
  std::optional<llvm::SmallVector<Edge, 1>> Replayed;
  bool HasWeakened = false;
};

} // namespace calltailor
