#include "llvm-passes/evaluate/Solver.h"

#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace calltailor {

Solver::Solver(Function &F, const Premises &Given, FlowGraph &Graph,
               SolverPolicy &Allowed, Payoffs &Gains, Host &Client)
    : Values(F, Given, Client), F(F), Given(Given), Graph(Graph),
      Allowed(Allowed), Gains(Gains), Client(Client),
      Costs(Client.analyses().getResult<TargetIRAnalysis>(F)),
      Resumes(F, Given, Graph.Calls, Values, Client),
      NextCheck(std::min(limits::ModestGrowth, Allowed.SizeBudget)) {
  schedule(States.emplace_back(
      State{&Graph.startOf(Graph.Calls.root(), F.getEntryBlock()),
            &*Contexts.emplace().first,
            {},
            Values.Memory,
            Resumes.atEntry()}));
}

/// A loop settles, one iteration after the other, before what follows it.
void Solver::schedule(State &S) {
  S.MustRun = true;
  SmallVector<unsigned, 12> Order(S.At->Order.begin(), S.At->Order.end());
  for (State *Header = S.Header; Header; Header = Header->Outer)
    for (auto [Loop, Gap] : S.At->Gaps)
      if (Loop == Header->At->Loop)
        Order[Gap] = Header->Iteration;
  Pending.emplace(std::move(Order), S.Number);
}

bool Solver::isMerged(Variable Name, const FrameLoop *Loop) const {
  if (Allowed.KeptLoops.empty())
    return false;
  for (;; Loop = Loop->Parent) {
    if (auto Found = Allowed.KeptLoops.find(Loop);
        Found != Allowed.KeptLoops.end() && Found->second.Merged.contains(Name))
      return true;
    if (!Loop)
      return false;
  }
}

/// Whether it lies in an iteration that no edge would lead to any more.
bool Solver::isStale(const State &S) const {
  for (const State *One = S.Header; One; One = One->Outer)
    if (One->IsSuperseded ||
        any_of(One->Key->Cursors, [&](const CursorValue &Cursor) {
          return Allowed.IsPlain || isMerged(Cursor.Name, One->At->Loop);
        }))
      return true;
  return false;
}

void Solver::findReachable() {
  BitVector Seen(States.size());
  Reachable.clear();
  SmallVector<std::pair<State *, unsigned>> Path{{&States.front(), 0}};
  while (!Path.empty()) {
    auto &[S, Done] = Path.back();
    if (Done == S->Ran.Next.size()) {
      Reachable.push_back(S);
      Path.pop_back();
    } else if (State *Next = S->Ran.Next[S->Ran.Next.size() - ++Done].To;
               !Seen.test(Next->Number)) {
      Seen.set(Next->Number);
      Path.emplace_back(Next, 0);
    }
  }
  std::reverse(Reachable.begin(), Reachable.end());
  Size = 0;
  for (State *S : Reachable) {
    Size += S->Ran.Size;
    for (const Edge &One : S->Ran.Next)
      if (Seen.test(One.To->Number)) {
        Seen.reset(One.To->Number);
        One.To->follow(*S);
      }
  }
  Steps += Reachable.size();
}

void Solver::reconsider() {
  Pending.clear();
  Waiting.clear();
  for (State *S : Reachable)
    schedule(*S);
}

Solver::Progress Solver::run() {
  for (;;) {
    State *Next = nullptr;
    IsLastWord = Pending.empty();
    if (!Pending.empty()) {
      Next = &States[Pending.begin()->second];
      Pending.erase(Pending.begin());
    } else if (!Waiting.empty()) {
      Next = Waiting.pop_back_val();
    } else if (GuessedAt != Resumes.version()) {
      GuessedAt = Resumes.version();
      for (State *S : Guessing) {
        S->MustRun = true;
        Waiting.insert(S);
      }
      continue;
    } else {
      // A state that was passed over as stale may be in use after all.
      findReachable();
      auto *Skipped = find_if(Reachable, [](State *S) { return S->MustRun; });
      if (Skipped == Reachable.end())
        return Progress::Solved;
      for (State *S : make_range(Skipped, Reachable.end()))
        if (S->MustRun)
          step(*S);
    }
    if (Next && Next->MustRun && !isStale(*Next))
      step(*Next);
    uint64_t Budget =
        Allowed.StepBudget +
        (Allowed.Stress ? 0 : limits::StepsPerRead * Addresses.size());
    if (Values.CopiedCells > limits::SolvedCells ||
        Steps > Budget + ((HasFallback && Allowed.KeepsPart) || Allowed.Stress
                              ? limits::StepsToFinish
                              : 0)) {
      Exhausted = Values.CopiedCells > limits::SolvedCells
                      ? Reason::TooMuchMemory
                      : Reason::TooMuchWork;
      return Progress::Abandoned;
    }
    if (!Exhausted && Steps > Budget)
      Exhausted = Reason::TooMuchWork;
    if (Size >= NextCheck) {
      findReachable();
      if (!Exhausted && Size >= Allowed.SizeBudget)
        Exhausted = Reason::LoopTooLarge;
      NextCheck =
          Size +
          std::max<uint64_t>(
              Exhausted ? Size : std::min(Size, Allowed.SizeBudget - Size),
              Allowed.SizeBudget / limits::SourceSearch + 1);
      return Progress::Grown;
    }
  }
}

bool Solver::isFixedPoint() {
  SaveAndRestore Uncounted(Steps);
  // The edges stay as they are, since the policy might now choose others.
  for (State *S : Reachable) {
    Replayed = S->Ran.Next;
    State::Result Before = S->Ran;
    if (Before.How == Exit::Test || Before.Leaves)
      continue;
    step(*S);
    S->Ran = std::move(Before);
    S->MustRun = false;
  }
  Replayed.reset();
  return !HasWeakened;
}

static std::optional<CursorValue> cursorFor(Variable Name,
                                            const AbstractValue &Known) {
  if (Known.isExactAddress())
    return CursorValue{Name, Known.Object, Known.Low};
  Constant *C = Known.C ? Known.C : Known.Fields;
  return C ? std::optional(CursorValue{Name, C}) : std::nullopt;
}

/// The analysis finds many numbers that could steer, such as the room that is
/// left in a buffer. One in memory counts only once a fetch has depended on it.
bool Solver::hasSteered(unsigned Field, Value &Held) const {
  auto *C = dyn_cast<Constant>(&Held);
  return (SteeringFields & bitOf(Field)) != 0 || (C && pointsToData(*C));
}

/// Adds the cursors on each stack into which a cursor points, up to there.
void Solver::addPushed(const AbstractMemory &Memory, Context &Into) const {
  SmallMapVector<Value *, int64_t, 1> Tops;
  for (const CursorValue &One : Into.Cursors)
    if (One.Offset > 0 && (Graph.Calls.rolesOf(*One.Base) & Role::IsStack)) {
      int64_t &Top = Tops.insert({One.Base, One.Offset}).first->second;
      Top = std::min(Top, One.Offset);
    }
  for (auto [Stack, Top] : Tops)
    for (const Cell &One : Memory.cellsIn(*Stack, 0, Top + 1))
      if (Constant *C = One.Value.C;
          C && One.Value.FromData && pointsToData(*C))
        Into.Cursors.push_back(
            {{Stack, One.Offset}, C, 0, false, /*IsPushed=*/true});
}

Context Solver::contextAt(const ProgramPoint &To, const State &Arriving) const {
  Context Result;
  if (Allowed.IsPlain)
    return Result;
  for (const auto &[Index, Known] : Arriving.Inputs) {
    const ProgramPoint::Input &Input = To.Inputs[Index];
    // One phi of two depths would keep a whole stack out of registers.
    bool IsCursor = Input.IsCursor ||
                    (Known.isExactAddress() &&
                     (Graph.Calls.rolesOf(*Known.Object) & Role::IsStack));
    if (!IsCursor &&
        (!Input.CountsIn || Allowed.KeptLoops.contains(Input.CountsIn)))
      continue;
    if (std::optional<CursorValue> One = cursorFor({Input.V, 0}, Known)) {
      One->IsCounter = !IsCursor;
      Result.Cursors.push_back(*One);
    }
  }
  erase_if(Result.Cursors, [&](const CursorValue &One) {
    return GrowingStacks.contains(One.Base);
  });
  addPushed(Arriving.Memory, Result);
  for (auto [Object, Field] : To.LocalFields) {
    Slot Where = Graph.Calls.Cursors.fields()[Field].Where;
    if (std::optional<CursorValue> One = cursorFor(
            {Object, Where.Offset},
            Arriving.Memory.read(*Object, Where.Offset, Where.Ty, ~AnyStore));
        One && hasSteered(Field, *One->Base))
      Result.Cursors.push_back(*One);
  }
  Resumes.addCursors(Arriving.Open, To, Result);
  erase_if(Result.Cursors, [&](const CursorValue &One) {
    return !One.Name.first && One.Name.second >= 0 &&
           !hasSteered(One.Name.second, *One.Base);
  });
  erase_if(Result.Cursors,
           [&](const CursorValue &One) { return isMerged(One.Name, To.Loop); });
  return Result;
}

static Context without(Context Whole, ArrayRef<Variable> Names) {
  erase_if(Whole.Cursors, [&](const CursorValue &One) {
    return is_contained(Names, One.Name);
  });
  return Whole;
}

const Context &Solver::intern(const ProgramPoint &To, Context Wanted) {
  if (auto All = Widenings.find(&To); All != Widenings.end())
    for (ArrayRef<Variable> Names : reverse(All->second))
      if (auto Wide = Contexts.find(without(Wanted, Names));
          Wide != Contexts.end() && WideContexts.contains({&To, &*Wide}))
        return *Wide;
  return *Contexts.insert(std::move(Wanted)).first;
}

/// The data bounds the cursor. What goes on changing although the same data is
/// read becomes unknown, but only where the other cursors are the same. Returns
/// whether the new header state \p Arriving has got a wider context.
bool Solver::widen(const State &Arriving) {
  auto &Alike =
      Repeats[{Arriving.First, Arriving.Trail - Arriving.Previous->Trail}];
  if (Alike.size() < limits::ValuesAtOneCursor)
    return false;
  bool OnlyCounts = Arriving.Trail == Arriving.Previous->Trail &&
                    !LoopSigns[Arriving.At->Loop].Branches;
  SmallVector<Variable, 2> Names;
  for (const CursorValue &One : Arriving.Key->Cursors) {
    DenseSet<std::pair<Value *, int64_t>> Seen{{One.Base, One.Offset}};
    for (State *Other : Alike)
      for (const CursorValue &Same : Other->Key->Cursors)
        if (Same.Name == One.Name)
          Seen.insert({Same.Base, Same.Offset});
    auto *C = dyn_cast<Constant>(One.Base);
    uint64_t Most = Alike.size() >= limits::CountedIterations || One.IsPushed
                        ? 1
                    : OnlyCounts || One.IsCounter || (C && pointsToData(*C))
                        ? limits::CountedIterations
                        : limits::ValuesAtOneCursor;
    if (Seen.size() <= Most || One.IsCounter)
      continue;
    Names.push_back(One.Name);
    if (Graph.Calls.rolesOf(*One.Base) & Role::IsStack)
      GrowingStacks.insert(One.Base);
  }
  Steps += Alike.size() * (1 + Arriving.Key->Cursors.size() / 4);
  if (Names.empty())
    return false;
  if (!is_contained(Widenings[Arriving.At], Names))
    Widenings[Arriving.At].push_back(Names);
  Widened.insert(Arriving.At->At);
  auto Admit = [&](const Context &Narrow) {
    const Context *Wide = &*Contexts.insert(without(Narrow, Names)).first;
    WideContexts.insert({Arriving.At, Wide});
    return Wide != &Narrow;
  };
  Admit(*Arriving.Key);
  for (State *Narrow : std::exchange(Alike, {}))
    if ((Narrow->IsSuperseded = Admit(*Narrow->Key)))
      for (State *Before : Narrow->Predecessors)
        schedule(*Before);
  return true;
}

/// Keeps a loop that only counts as soon as it is plain that writing it out
/// will not pay. Returns whether it does.
bool Solver::stopCounting(const State &Arriving) {
  FrameLoop *Loop = Arriving.At->Loop;
  Signs &Seen = LoopSigns[Loop];
  // An inner loop may read the same data in each turn of this one.
  bool ReadsAnew =
      Seen.Reads && Repeats.lookup({Arriving.First,
                                    Arriving.Trail - Arriving.Previous->Trail})
                            .size() < limits::ValuesAtOneCursor;
  uint64_t Most = ReadsAnew ? limits::ReadingIterations
                  : Seen.IndexesLocals && !Seen.Branches
                      ? limits::CountedIterations
                      : 1;
  SmallVector<CursorValue, 2> Moved =
      differences(*Arriving.Previous->Key, *Arriving.Key);
  if (Arriving.Iteration <= Most || Allowed.KeptLoops.contains(Loop) ||
      any_of(
          Moved,
          [](const CursorValue &One) { return One.Base && !One.IsCounter; }) ||
      none_of(Moved, [](const CursorValue &One) { return One.Base; }))
    return false;
  SolverPolicy::Kept &Kept = Allowed.KeptLoops[Loop];
  if (ReadsAnew)
    Kept.Why = Reason::DoesNotPay;
  Kept.ReadsMarked = Seen.ReadsMarked;
  for (const CursorValue &One : Moved)
    if (One.IsCounter)
      Kept.Merged.insert(One.Name);
  for (State *Header : Seen.Headers)
    for (State *Before : Header->Predecessors)
      schedule(*Before);
  return true;
}

/// Returns whether \p Old now knows less.
bool Solver::join(State &Old, const State &New) {
  bool Changed = Old.Memory.meet(New.Memory);
  Changed |= Resumes.join(Old.Open, New.Open);
  Changed |= !Old.Loss && New.Loss;
  Old.Loss = Old.Loss ? Old.Loss : New.Loss;
  auto Meet = [&](const AbstractValue &Mine, const AbstractValue &Theirs) {
    Changed |= Theirs.Object && Theirs.Object != Mine.Object &&
               !Old.Memory.hasEscaped(*Theirs.Object);
    AbstractValue Both = Old.Memory.meet(Mine, Theirs);
    Changed |= !Both.saysSameAs(Mine);
    return Both;
  };
  const auto *Theirs = New.Inputs.begin();
  for (auto &[Index, Mine] : Old.Inputs) {
    for (; Theirs != New.Inputs.end() && Theirs->first < Index; ++Theirs)
      Meet({}, Theirs->second);
    bool HasBoth = Theirs != New.Inputs.end() && Theirs->first == Index;
    Mine = Meet(Mine, HasBoth ? Theirs++->second : AbstractValue());
    if (!Mine.isKnown() && !Mine.Cause && Old.At->Inputs[Index].IsCursor)
      Mine.Cause = Old.At->At;
  }
  for (; Theirs != New.Inputs.end(); ++Theirs)
    Meet({}, Theirs->second);
  erase_if(Old.Inputs, [&](auto &One) {
    return !One.second.saysAnything() && !Old.At->Inputs[One.first].IsCursor;
  });
  return Changed;
}

/// Gives \p From an edge to the state of \p To that its cursors ask for.
void Solver::leave(State &From, Edge Way, ProgramPoint &To, Path Along) {
  auto SourceOf = [&](Value &V) -> Value & { return Way.sourceOf(V, To); };
  Resumes.pass(Along.Open, To, SourceOf);
  State New{&To,
            nullptr,
            {},
            Values.Memory,
            std::move(Along.Open),
            Along.Loss,
            Along.Trail,
            States.size()};
  for (auto [Index, Input] : enumerate(To.Inputs)) {
    Value &Source = SourceOf(*Input.V);
    AbstractValue Known = Way.Case && &Source == Way.Subject
                              ? AbstractValue::constant(Way.Case, true)
                              : Values.valueOf(Source);
    if (Known.saysAnything() || (Input.IsCursor && Known.Cause))
      New.Inputs.emplace_back(Index, Known);
  }
  Steps += 1 + To.Inputs.size() / 4;
  if (Replayed) {
    size_t Index = From.Ran.Next.size();
    From.Ran.Next.push_back(Way);
    if (State *Old = Index < Replayed->size() ? (*Replayed)[Index].To : nullptr;
        Old && Old->At == &To && (*Replayed)[Index].Becomes == Way.Becomes) {
      State Both = *Old;
      New.Loss = nullptr;
      New.Open = Old->Key->IsLost ? Records() : New.Open;
      HasWeakened |= join(Both, New);
    }
    return;
  }
  New.follow(From);
  const Context &Lost = *Contexts.insert({{}, true}).first;
  bool HasCursors = To.hasCursors();
  New.Loss = HasCursors ? New.Loss : nullptr;

  State *Found = nullptr;
  for (bool IsLost = Along.IsLost && HasCursors && !Allowed.IsPlain;;) {
    New.Key = IsLost ? &Lost : &intern(To, contextAt(To, New));
    if ((Found = ByKey.lookup({&To, New.Key})) || New.Key->Cursors.empty())
      break;
    // Iterations that have begun may end, as long as they stay few.
    IsLost = To.IsHeader ? Exhausted.has_value()
                         : Variants.lookup({&To, New.Header}) >=
                                   limits::CountedIterations &&
                               !Way.Case;
    if (!IsLost &&
        !(To.IsHeader && New.Previous && (stopCounting(New) || widen(New))))
      break;
  }
  if (New.Key->IsLost)
    New.Open.clear();
  if (!Found) {
    State *&Slot = ByKey[{&To, New.Key}];
    Found = Slot = &States.emplace_back(std::move(New));
    Found->follow(From);
    if (!To.IsHeader)
      ++Variants[{&To, Found->Header}];
    else
      LoopSigns[To.Loop].Headers.push_back(Found);
    if (To.IsHeader && Found->Previous && !Found->Key->IsLost)
      Repeats[{Found->First, Found->Trail - Found->Previous->Trail}].push_back(
          Found);
    schedule(*Found);
  } else if (join(*Found, New) || Found->MustRun) {
    if (isStale(*Found) && !isStale(From) && !To.IsHeader)
      Found->follow(From);
    schedule(*Found);
  }
  if (Found->Predecessors.empty() || Found->Predecessors.back() != &From)
    Found->Predecessors.push_back(&From);
  Way.To = Found;
  From.Ran.Next.push_back(Way);
}

} // namespace calltailor
