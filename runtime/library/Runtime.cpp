#include "runtime/library/Runtime.h"

#include "runtime/library/Lock.h"

#include <algorithm>
#include <cerrno>
#include <xmmintrin.h>

namespace calltailor::jit {

using Policy = Settings::Policy;

static void setMissCost(Site &At, uint64_t Cost) {
  Word &Own = At.Table.load()[MissCost];
  // In format 1 this word is the size of the range in which pointers may ask.
  if (Own != Cost && (At.Format > 1 || Cost == 0))
    Own = Cost;
}

static Copy *findListed(const Site &At, const uint64_t *Key) {
  SiteRecord *Record = SiteRecord::of(At);
  return Record ? findListed(*Record, Key) : nullptr;
}

static void sleepOn(const void *Bell) {
  static const uint32_t Silent = Channel::Compiler;
  int Error = errno;
  Channel::sleepWhile(Bell ? Bell : &Silent, Channel::Compiler, 20);
  errno = Error;
}

void Runtime::complainOnce(Site &At, const uint64_t *Key, Complaint Which,
                           const char *Why, const char *Subject) {
  SiteRecord *Record = SiteRecord::of(At);
  if (!Wishes.Logs ||
      (Record && Record->Said >> static_cast<unsigned>(Which) & 1))
    return;
  if (Lock Held(Lock::Tries);
      Held && (Record = Store.recordFor(At, Memory.Space.begin())))
    complain(*Record, Key, Which, Why, Subject);
}

/// Whether any key of \p At may get a copy. If not, its calls stop asking.
bool Runtime::admits(Site &At, const uint64_t *Key) {
  SiteRecord *Record = SiteRecord::of(At);
  bool IsOff = Wishes.Mode == Policy::Off;
  if (!IsOff && !At.Refusal && !(Record && Record->IsRefused))
    return true;
  if (IsOff || At.Refusal)
    complainOnce(At, Key, Complaint::Refused,
                 At.Refusal ? At.Refusal : "CALLTAILOR_JIT has 'off'");
  setMissCost(At, 0);
  return false;
}

/// Gives the hash by which a key is counted, or 0 if it can have no copy. Other
/// data at the same address has another. The fields that do not count become 0.
uint64_t Runtime::identify(Site &At, uint64_t *Key) {
  uint64_t Hash = addressOf(&At);
  const KeyWord *Unfrozen = nullptr;
  bool HasValue = false;
  for (uint64_t Index = 0; Index < At.KeyLength; ++Index) {
    const KeyWord &Part = At.Key[Index];
    bool IsData = Part.isData();
    if (Part.Is == KeyWord::FieldPointer && !Memory.Space.isNear(Key[Index]))
      Key[Index] = 0;
    uint64_t Serial = IsData ? Memory.serialAt(Key[Index]) : 0;
    if (IsData && Serial == 0)
      Unfrozen = &Part;
    else
      HasValue = true;
    if (Part.mustBeFrozen() && Serial == 0) {
      HasValue = false;
      break;
    }
    Hash = ((Hash ^ Hash >> 32) + Key[Index] + (Serial << 32)) * KeyMixer;
  }
  if (HasValue)
    return (Hash ^ Hash >> 32) * KeyMixer | 1;
  if (Unfrozen->Is < KeyWord::StatePointer)
    complainOnce(At, Key, Complaint::NotFrozen, "is not frozen",
                 Unfrozen->Name);
  return 0;
}

uint32_t Runtime::thresholdOf(const Site &At) const {
  SiteRecord *Record = SiteRecord::of(At);
  uint32_t Given = Wishes.Hot.load(std::memory_order_relaxed);
  return Given != 0 ? Given
                    : limits::HotCount << (Record ? Record->Caution.load() : 0);
}

/// The caller holds the lock. Null if the key has its copy, or can have none.
Copy *Runtime::enqueue(Site &At, const uint64_t *Key, uint64_t Hash) {
  SiteRecord *Record = Store.recordFor(At, Memory.Space.begin());
  Copy *Own = Record && !Record->IsRefused && !jit::findListed(*Record, Key)
                  ? Store.enqueue(*Record, Key)
                  : nullptr;
  if (!Own || Own->CountHash != 0)
    return Own;
  Own->CountHash = Hash;
  for (uint64_t Index = 0; Index < At.KeyLength; ++Index) {
    const KeyWord &Part = At.Key[Index];
    if (!Part.isData() && Part.Is != KeyWord::AnyPointer)
      continue;
    FrozenObject *Data = Memory.objectAt(Key[Index]);
    if (Data ? !Store.addUse(*Own, *Data) : Part.mustBeFrozen())
      return Store.drop(*Own), nullptr;
  }
  return Own;
}

void Runtime::count(Site &At, uint64_t *Key, uint64_t Weight) {
  uint32_t Hot = thresholdOf(At);
  uint64_t Hash = identify(At, Key);
  Counts::Heat Now = Hash == 0 || findListed(At, Key)
                         ? Counts::Heat::Cold
                         : Heat.add(Hash, Weight, Hot);
  bool IsHot = Now != Counts::Heat::Cold;
  // While a key is being compiled, its calls look for messages more often.
  startCountdown(std::min<uint64_t>(
      Hot / 64, IsHot && isBusy() ? limits::BusyPeriod : limits::SamplePeriod));
  if (IsHot && isResting())
    return complainOnce(At, Key, Complaint::NoCompiler, failure());
  // Now and then, one of them checks that the compiler is still there.
  bool IsDue = isBusy() ? awaitsProgram() || isRareSample() : IsHot;
  if (!IsDue && Now != Counts::Heat::Hot)
    return;
  Lock Held(Lock::Tries);
  if (!Held)
    return;
  if (IsHot && enqueue(At, Key, Hash))
    Heat.markQueued(Hash);
  if (SiteRecord *Record = Store.recordFor(At, Memory.Space.begin()))
    step(Record);
}

void *Runtime::compileNow(Site &At, uint64_t *Key) {
  stopCountdown();
  uint64_t Hash = identify(At, Key);
  for (bool IsQueued = false; Hash != 0; IsQueued = true) {
    if (Copy *Found = findListed(At, Key))
      return Found->Code;
    if (isResting()) {
      complainOnce(At, Key, Complaint::NoCompiler, failure());
      break;
    }
    const void *Bell = nullptr;
    {
      Lock Held(Lock::WaitsMasked);
      if (!Held || (!IsQueued && !enqueue(At, Key, Hash)))
        break;
      step(nullptr);
      if (!Copies::findQueued(*SiteRecord::of(At), Key))
        break;
      Bell = isBusy() ? bell() : nullptr;
    }
    sleepOn(Bell);
  }
  Copy *Found = findListed(At, Key);
  return Found ? Found->Code : At.General;
}

void *Runtime::lookUp(Site &At, uint64_t *Key) {
  if (At.Format > SiteFormat || !admits(At, Key)) {
    startCountdown(limits::SamplePeriod);
    return At.General;
  }
  if (Wishes.Mode == Policy::Eager) {
    setMissCost(At, isResting() ? 1 : AlwaysAsk);
    return compileNow(At, Key);
  }
  setMissCost(At, 1);
  if (At.Key[0].Is == KeyWord::LargeMachine)
    return startCountdown(limits::SamplePeriod), At.General;
  if (At.Format == 1)
    --calltailor_jit_countdown;
  // The turns of a callee's loop may well have been those of another call.
  if (calltailor_jit_countdown < 0)
    count(At, Key,
          std::min<uint64_t>(countedSinceStart(), (thresholdOf(At) + 3) / 4));
  else
    identify(At, Key);
  Copy *Found = findListed(At, Key);
  return Found ? Found->Code : At.General;
}

void *Runtime::poll(Site &At, uint64_t *Key, Site *Rest, uint64_t *RestKey,
                    Progress &Call) {
  if (At.Format > SiteFormat || Wishes.Mode != Policy::Counting)
    return stopCountdown(), nullptr;
  if (!admits(At, Key))
    return startCountdown(limits::SamplePeriod), nullptr;
  uint64_t Weight = countedSinceStart();
  count(At, Key, Weight);
  // A copy assumes the default rounding, and this one has no way back.
  if (!Rest || (_mm_getcsr() & _MM_ROUND_MASK) != _MM_ROUND_NEAREST)
    return nullptr;
  if (Copy *Found = findListed(*Rest, RestKey))
    return Found->Code;

  // If the call never comes back to the place that was asked for, another is.
  Call.Turns += Weight;
  bool Asks = Call.Turns >=
                  std::max<uint64_t>(limits::LongCall * thresholdOf(At),
                                     limits::LongCall * Call.TurnsWhenAsked) &&
              identify(At, Key) != 0;
  SiteRecord *Record = SiteRecord::of(*Rest);
  bool Waits = Record && Record->Queued > 0;
  if (Waits && isBusy())
    startCountdown(limits::BusyPeriod);
  if (isResting() || !(Asks || (Waits && !isBusy())))
    return nullptr;
  if (Lock Held(Lock::Tries); Held) {
    if (Asks && !(Waits && Call.TurnsWhenAsked != 0))
      enqueue(*Rest, RestKey, /*Hash=*/1);
    if (Asks)
      Call.TurnsWhenAsked = Call.Turns;
    if ((Record = SiteRecord::of(*Rest)))
      step(Record);
  }
  return nullptr;
}

void Runtime::wait() {
  for (;;) {
    const void *Bell = nullptr;
    {
      Lock Held(Lock::WaitsMasked);
      if (!Held)
        return;
      Store.dropUnloadedSites(/*MayRead=*/true);
      Store.Sites.forEach([&](SiteRecord &One) { endSample(One); });
      step(nullptr);
      if (!isBusy() && !Store.Waiting.First)
        return;
      Bell = isBusy() ? bell() : nullptr;
    }
    sleepOn(Bell);
  }
}

} // namespace calltailor::jit
