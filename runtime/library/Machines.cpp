// Machines.cpp: the part of the Runtime that serves virtual machines. One gets
// hot by the stations that its general loop passes. A sample of its paths then
// becomes a copy, and the counting starts again for all that this leaves out.
#include "runtime/library/Runtime.h"

#include "runtime/library/Lock.h"

#include <algorithm>
#include <sys/mman.h>

namespace calltailor::jit {

void Runtime::record(Machine &In, uint64_t Context, uint32_t Event,
                     uint64_t Value) {
  SiteRecord &Own = *SiteRecord::of(*In.Loop);
  auto IsCode = [&](uint64_t Cursor) {
    return Memory.Space.isNear(Cursor) &&
           (!Own.IsWary || static_cast<int32_t>(Memory.serialAt(Cursor) -
                                                Own.NewestAllowed) <= 0);
  };
  Profile &Paths = *Own.Paths;
  if (Context == 0 && (Event & Record::Pin) != 0 && IsCode(Value))
    Paths.add(contextOf(Event - Record::Pin, Value), Record::Start, 0);
  bool HasValue = Event == Record::Index ||
                  (Event >= Record::Pin && Memory.Space.isNear(Value));
  if (IsCode(cursorOf(Context)))
    Paths.add(Context, Event, HasValue ? Value : 0);
}

static void stopRecording(Machine &In) {
  In.IsSampled = 0;
  In.Next = In.General;
}

/// The caller holds the lock.
void Runtime::endSample(SiteRecord &Of) {
  if (Of.SampleTurns.exchange(0) == 0)
    return;
  Of.Heat = 0;
  stopRecording(*Of.Loop);
  if (!Of.Paths.load()->hasNews())
    return Of.bePatient();
  Store.enqueuePaths(Of);
}

/// Takes a turn of a sample. Returns whether that is a burst.
bool Runtime::sample(SiteRecord &Of, uint64_t Hot) {
  if (Of.SampleTurns == 0) {
    Lock Held(Lock::Tries);
    if (Held && !Of.Paths)
      Of.Paths = static_cast<Profile *>(
          mapPages(nullptr, sizeof(Profile), PROT_READ | PROT_WRITE));
    if (!Held || !Of.Paths || Of.Queued > 0)
      return false;
    Of.Paths.load()->beginSample();
    Of.NewestAllowed = Of.NewestAtSample.exchange(Memory.lastSerial());
  }
  uint64_t Turn = Of.SampleTurns++;
  Machine &In = *Of.Loop;
  In.IsSampled = 1;
  In.Next = Turn % 2 == 0 ? In.Recorder : In.General;
  if (Turn % 2 == 0) {
    startCountdown(limits::BurstLength, /*AtOnce=*/true);
    return true;
  }
  startCountdown(std::min(Hot / 64, limits::BurstGap));
  if (Turn / 2 + 1 >= std::min(Hot / 64, limits::SampleBursts))
    if (Lock Held(Lock::Tries); Held) {
      endSample(Of);
      step(&Of);
    }
  return false;
}

void *Runtime::enter(Machine &In, uint64_t *Key) {
  Site &At = *In.Loop;
  uint64_t Weight = countedSinceStart();
  startCountdown(limits::SamplePeriod);
  for (uint64_t Index = 2; At.Format <= SiteFormat && Index < At.KeyLength;
       ++Index)
    Key[Index] = Memory.serialAt(Key[Index]) != 0 ? Key[Index] : 0;
  if (At.Format > SiteFormat || !admits(At, Key)) {
    In.Cost = 0;
    stopRecording(In);
    return In.General;
  }
  bool IsEager = Wishes.Mode == Settings::Policy::Eager;
  SiteRecord *Own = SiteRecord::of(At);
  if (!Own || !Own->Loop) {
    Lock Held(IsEager ? Lock::WaitsMasked : Lock::Tries);
    if (!Held || !(Own = Store.recordFor(At, Memory.Space.begin())))
      return In.General;
    Own->Loop = &In;
  }
  bool HasCursor = Key[0] != 0;
  if (IsEager) {
    In.Cost = isResting() ? 1 : AlwaysAsk;
    stopRecording(In);
    stopCountdown();
    void *Code = HasCursor ? compileNow(At, Key) : nullptr;
    return Code ? Code : In.General;
  }
  if (In.Cost != 1)
    In.Cost = 1;
  if (HasCursor && Memory.serialAt(Key[1]) == 0) {
    complainOnce(At, Key, Complaint::NotFrozen, "is not frozen",
                 At.Key[1].Name);
    Weight = 0;
  }
  uint64_t Hot = (Wishes.Hot != 0 ? Wishes.Hot.load()
                                  : limits::HotCount * limits::MachineHeat)
                 << Own->Patience;
  startCountdown(std::min(Hot / 64, Own->Queued > 0 ? limits::MachineBusyPeriod
                                                    : limits::SamplePeriod));
  if (isBusy() ? awaitsProgram() || isRareSample() : Own->Queued > 0)
    if (Lock Held(Lock::Tries); Held)
      step(Own);
  bool IsHot = Own->Queued == 0 && (Own->Heat += Weight) >= Hot;
  if (IsHot && !isResting())
    return sample(*Own, Hot) ? In.Recorder : In.General;
  if (IsHot)
    complainOnce(At, Key, Complaint::NoCompiler, failure());
  // Another thread may have taken a turn of a sample that was ending.
  if (In.IsSampled != 0)
    stopRecording(In);
  return In.General;
}

} // namespace calltailor::jit
