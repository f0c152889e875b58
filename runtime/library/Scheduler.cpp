#include "runtime/library/Scheduler.h"

#include "runtime/library/Conversation.h"
#include "runtime/library/Log.h"

#include <array>
#include <cinttypes>
#include <cstring>

namespace calltailor::jit {

static bool mayRead(const Copy &One, const SiteRecord *Caller) {
  return !Caller || One.Owner->Library.Begin == Caller->Library.Begin;
}

bool Scheduler::isResting() const {
  uint64_t Until = RestsUntil.load(std::memory_order_relaxed);
  return Until == UINT64_MAX || (Until != 0 && milliseconds() < Until);
}

void Scheduler::complain(SiteRecord &About, const uint64_t *Key,
                         Complaint Which, const char *Why,
                         const char *Subject) {
  uint8_t Bit = 1 << static_cast<unsigned>(Which);
  if (!Wishes.Logs || (About.Said.fetch_or(Bit) & Bit) != 0)
    return;
  if (Subject)
    writeLine(*About.At, Key, "runs its general body: '%s' %s", Subject, Why);
  else
    writeLine(*About.At, Key, "runs its general body: %s", Why);
}

/// Its key has to get hot again.
void Scheduler::drop(Copy &Unwanted) {
  Heat.clear(Unwanted.CountHash);
  Store.drop(Unwanted);
}

void Scheduler::rest(const char *Why, bool ForGood) {
  Failure = Why;
  RestsUntil = ForGood ? UINT64_MAX : milliseconds() + limits::RestMilliseconds;
}

/// Unless it \p MayWait, this also gives false while the compiler starts.
bool Scheduler::ensureCompiler(bool MayWait) {
  if (Process.channel())
    return true;
  if (isResting())
    return false;
  if (!MayStart)
    rest("this process is a fork, and has not called calltailor_jit_start "
         "itself",
         /*ForGood=*/true);
  else if (const char *Unusable = Store.Code.whyUnusable())
    rest(Unusable, /*ForGood=*/true);
  else if (Process.beginStart(); Process.isStarting() && !MayWait)
    return false;
  else if (const char *Why = Process.endStart())
    rest(Why, Process.cannotRun());
  else
    RestsUntil = 0, Failure = nullptr;
  return Process.channel() != nullptr;
}

const char *Scheduler::startForGood() {
  if (Channel *Old = Process.channel(); Old && !IsBusy && Process.whyLost())
    Losses = 0;
  if (IsBusy && !Process.channel())
    step(nullptr);
  MayStart = true;
  RestsUntil = 0;
  bool HasStarted = ensureCompiler(/*MayWait=*/true);
  MayStart = false;
  if (!HasStarted) {
    rest(Failure, /*ForGood=*/true);
  } else if (!IsBusy) {
    sendRequest(*Process.channel(), nullptr, Memory, Wishes);
    IsBusy = true;
  }
  return Failure;
}

void Scheduler::refuseSite(SiteRecord &For, const char *Why) {
  complain(For, Store.Compiling->key(), Complaint::Refused, Why);
  For.IsRefused = true;
  Store.abortCompile();
  Store.Waiting.forEach([&](Copy &One) {
    if (One.Owner == &For)
      drop(One);
  });
}

/// A floating-point division would raise the caller's flags.
static std::array<char, 32> timeText(uint64_t Microseconds) {
  std::array<char, 32> Text{};
  std::snprintf(Text.data(), Text.size(), "%" PRIu64 ".%" PRIu64 " ms",
                Microseconds / 1000, Microseconds / 100 % 10);
  return Text;
}

void Scheduler::finish(Channel &With) {
  Copy *For = Store.Compiling;
  if (!For) { // It was only to show that it can start.
    static char Why[sizeof(Result::Note)];
    if (With.Says != Message::Done)
      rest(static_cast<char *>(std::memcpy(Why, With.Data, sizeof Why)),
           /*ForGood=*/true);
    return;
  }
  if (Declines || For->Is == Copy::Stage::Stale)
    return Store.abortCompile();
  const Site &At = *For->Owner->At;
  Heat.clear(For->CountHash);
  if (With.Says == Message::Unable)
    return refuseSite(*For->Owner, With.Data);
  void *Code = With.Says == Message::Done ? publish(With, Store) : nullptr;
  const auto &Made = *reinterpret_cast<const Result *>(With.Data);
  if (Wishes.Logs && !Code) {
    writeLine(At, For->key(), "runs its general body: %s",
              With.Says == Message::Done
                  ? "the system refuses executable memory"
                  : With.Data);
  } else if (Wishes.Logs) {
    char Loading[64] = "";
    if (Made.LoadingMicroseconds > 0)
      std::snprintf(Loading, sizeof Loading,
                    ", after %s for loading the engine",
                    timeText(Made.LoadingMicroseconds).data());
    writeLine(At, For->key(), "compiled in %s%s%s%s",
              timeText(Made.Microseconds).data(), Loading,
              *Made.Note ? "; " : "", Made.Note);
  }
  Losses = 0;
  Store.endCompile(Code ? Code : At.General);
}

void Scheduler::converse(Channel &With, const SiteRecord *Caller) {
  Copy *For = Store.Compiling;
  bool IsStale = For && For->Is == Copy::Stage::Stale;
  if (For && !IsStale && !Declines && !mayRead(*For, Caller)) {
    if (milliseconds() - AnsweredAt < limits::IdleMilliseconds)
      return;
    Declines = true;
  }
  AnsweredAt = milliseconds();
  if (With.Says < Message::Done)
    return answer(With, Store, Memory, Declines || IsStale);
  finish(With);
  With.Turn = Channel::Nobody;
  IsBusy = false;
}

/// The key that was seen last is the most likely to be wanted still.
void Scheduler::beginNext(const SiteRecord *Caller) {
  bool IsEager = Wishes.Mode == Settings::Policy::Eager;
  for (Copy *One = Store.Waiting.Last, *Next = nullptr; One; One = Next) {
    Next = One->Before;
    if (!mayRead(*One, Caller))
      continue;
    Copies::Room Found = Store.makeRoom(*One->Owner, /*MayEvict=*/!IsEager);
    if (Found == Copies::Room::Soon)
      return;
    if (Found == Copies::Room::None) {
      complain(*One->Owner, One->key(), Complaint::NoRoom,
               IsEager
                   ? "it has reached its budget of copies"
                   : "it has reached its budget of copies, and all are in use");
      return drop(*One);
    }
    if (isResting() || !ensureCompiler(/*MayWait=*/!Caller)) {
      if (!isResting())
        return;
      complain(*One->Owner, One->key(), Complaint::NoCompiler, Failure);
      drop(*One);
      continue;
    }
    Store.beginCompile(*One);
    Declines = false;
    AnsweredAt = milliseconds();
    IsBusy = true;
    return sendRequest(*Process.channel(), One, Memory, Wishes);
  }
}

void Scheduler::step(const SiteRecord *Caller) {
  if (const char *Why = Process.channel() ? Process.whyLost() : nullptr) {
    if (Wishes.Logs)
      writeLine("%s", Why);
    if (!MayStart || Process.cannotRun() || ++Losses >= limits::CompilerLosses)
      rest(Why, /*ForGood=*/true);
  }
  Channel *With = Process.channel();
  if (IsBusy && !With) {
    if (Store.Compiling)
      Store.abortCompile();
    IsBusy = false;
  }
  if (IsBusy && With->Turn == Channel::Program)
    converse(*With, Caller);
  if (!IsBusy)
    beginNext(Caller);
}

} // namespace calltailor::jit
