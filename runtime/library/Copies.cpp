#include "runtime/library/Copies.h"

#include "runtime/library/CompilerProcess.h"
#include "runtime/library/LoadedObjects.h"

#include <algorithm>
#include <sys/mman.h>
#include <utility>

namespace calltailor::jit {

constexpr size_t CounterBytes = CallCounters * CacheLine;

static size_t extraBytesFor(size_t KeyLength) {
  return (1 + EntryHash + 2 * KeyLength) * sizeof(Word);
}

static uint64_t hashOf(const uint64_t *Key, size_t Length) {
  uint64_t Hash = 0;
  for (size_t Index = 0; Index < Length; ++Index)
    Hash = Hash * WordMixer + Key[Index];
  return Hash;
}

static size_t slotIndexOf(const SiteRecord &In, const uint64_t *Key) {
  return hashOf(Key, In.KeyLength) * KeyMixer >> (64 - SlotBits);
}

static Copy *&bucketOf(SiteRecord &In, const uint64_t *Key) {
  return In.Queue[slotIndexOf(In, Key) % SiteRecord::QueueBuckets];
}

static bool hasKey(Copy &One, const uint64_t *Key) {
  return std::equal(Key, Key + One.KeyLength, One.key());
}

SiteRecord *SiteRecord::of(const Site &At) {
  Word *Own = At.Table.load(std::memory_order_acquire);
  return Own[Multiplier] != 0 ? reinterpret_cast<SiteRecord *>(Own) : nullptr;
}

Copy *findListed(SiteRecord &In, const uint64_t *Key) {
  for (uint64_t Entry = In.Table[FirstSlot + slotIndexOf(In, Key)];
       Entry != 0 && Entry != In.NoEntry;
       Entry = pointerTo<Word>(Entry)[EntryNext]) {
    Copy &One = *(pointerTo<Copy>(Entry - sizeof(Word)) - 1);
    if (!hasKey(One, Key))
      continue;
    if (One.IsWatched.load(std::memory_order_relaxed)) {
      One.IsWatched = false;
      One.entry()[EntryCode] = addressOf(One.Code);
    }
    return &One;
  }
  return nullptr;
}

SiteRecord *Copies::recordFor(Site &At, uint64_t FrozenStart) {
  if (SiteRecord *Old = SiteRecord::of(At))
    return Old;
  dropUnloadedSites(/*MayRead=*/false);
  Block Library = libraryAt(addressOf(&At));
  Sites.forEach([&](SiteRecord &One) {
    if (One.At == &At) // Its library has been opened anew.
      dropSite(One);
  });
  auto *New = create<SiteRecord>();
  if (!New)
    return nullptr;
  Word *First = At.Table;
  New->At = &At;
  New->Library = Library;
  New->KeyLength = At.KeyLength;
  New->NoEntry = First[FirstSlot];
  New->Ask = pointerTo<Word>(New->NoEntry)[EntryCode];
  for (Word &Slot : New->Table)
    Slot.store(New->NoEntry, std::memory_order_relaxed);
  New->Table[Multiplier] = KeyMixer;
  New->Table[FrozenBegin] = FrozenStart;
  New->Table[MissCost] = First[MissCost].load();
  Sites.append(*New);
  At.Table = New->Table;
  return New;
}

void Copies::dropSite(SiteRecord &Gone) {
  Gone.Loop = nullptr;
  for (List<Copy> *All : {&Waiting, &Listed})
    All->forEach([&](Copy &One) {
      if (One.Owner == &Gone)
        drop(One);
    });
  if (Compiling && Compiling->Owner == &Gone)
    drop(*Compiling);
  Sites.remove(Gone);
  if (Gone.Paths)
    munmap(Gone.Paths, sizeof(Profile));
  deallocate(&Gone, sizeof Gone);
}

/// A library says nothing when it is closed, and its destructors also run at
/// exit, when other threads may be in its copies. So its sites are looked for.
void Copies::dropUnloadedSites(bool MayRead) {
  Sites.forEach([&](SiteRecord &One) {
    if (MayRead ? segmentAt(addressOf(One.At), /*IsWritable=*/true).Size == 0 ||
                      One.At->Table != One.Table
                : !isLoaded(addressOf(One.At)))
      dropSite(One);
  });
}

Copy *Copies::findQueued(SiteRecord &In, const uint64_t *Key) {
  Copy *One = bucketOf(In, Key);
  while (One && !hasKey(*One, Key))
    One = One->NextInQueue;
  return One;
}

Copy *Copies::enqueue(SiteRecord &In, const uint64_t *Key) {
  if (Copy *Old = findQueued(In, Key)) {
    if (Old->Is == Copy::Stage::Waiting) {
      Waiting.remove(*Old);
      Waiting.append(*Old);
    }
    return Old;
  }
  if (Waiting.Size >= limits::WaitingKeys)
    drop(*Waiting.First);
  Copy *New = create<Copy>(extraBytesFor(In.KeyLength));
  if (!New)
    return nullptr;
  New->Owner = &In;
  New->KeyLength = In.KeyLength;
  std::copy_n(Key, In.KeyLength, New->key());
  New->NextInQueue = std::exchange(bucketOf(In, Key), New);
  ++In.Queued;
  Waiting.append(*New);
  return New;
}

void Copies::enqueuePaths(SiteRecord &In) {
  auto *Key =
      static_cast<uint64_t *>(allocate(In.KeyLength * sizeof(uint64_t)));
  if (!Key)
    return;
  Key[0] = ~Compiles; // No entrance has such a number.
  if (Copy *New = enqueue(In, Key))
    New->HoldsPaths = New->MayGuess = true;
  deallocate(Key, In.KeyLength * sizeof(uint64_t));
}

/// A copy that loses an entry must stop going there by itself.
void Copies::fillSlots(Copy &One) {
  SiteRecord &In = *One.Owner;
  uint64_t Code = addressOf(One.Code);
  size_t Fresh = 0, Replaced = 0;
  In.Paths.load()->commit([&](uint64_t Cursor) {
    uint64_t Old = In.Loop.load()->Slots[machineSlotOf(Cursor)].exchange(Code);
    if (Old == Code)
      return;
    ++One.Entries;
    ++(Old == 0 ? Fresh : Replaced);
    for (Copy *Other = Listed.Last; Other && Old != 0; Other = Other->Before)
      if (addressOf(Other->Code) == Old) {
        Other->MayGuess = false;
        return Other->HoldsPaths && --Other->Entries == 0 ? drop(*Other)
                                                          : void();
      }
  });
  if (Replaced >= Fresh)
    In.bePatient();
  else
    In.Patience -= In.Patience > 0;
}

void Copies::clearSlots(Copy &One) {
  SiteRecord &In = *One.Owner;
  One.MayGuess = false;
  Machine *Loop = In.Loop;
  // Its library may have been closed.
  if (!Loop || !One.Code || !isLoaded(addressOf(Loop)) ||
      In.At->Table != In.Table)
    return;
  bool WasEntered = false;
  for (Word *Slot = Loop->Slots; Slot != Loop->Slots + (1 << MachineSlotBits);
       ++Slot)
    if (Slot->load(std::memory_order_relaxed) == addressOf(One.Code)) {
      *Slot = 0;
      WasEntered = true;
    }
  if (WasEntered && One.HoldsPaths) {
    In.Paths.load()->forgetUses();
    In.bePatient();
  }
}

void Copies::unqueue(Copy &One) {
  Copy **Place = &bucketOf(*One.Owner, One.key());
  while (*Place != &One)
    Place = &(*Place)->NextInQueue;
  *Place = One.NextInQueue;
  --One.Owner->Queued;
}

bool Copies::addUse(Copy &By, FrozenObject &Of) {
  if (Of.Users && Of.Users->By == &By)
    return true;
  auto *New = create<Use>();
  if (!New)
    return false;
  *New = {&By, &Of, By.Uses, Of.Users, &Of.Users};
  if (Of.Users)
    Of.Users->Place = &New->NextOfObject;
  By.Uses = Of.Users = New;
  return true;
}

void Copies::dropUses(Copy &One) {
  while (Use *Old = One.Uses) {
    One.Uses = Old->NextOfCopy;
    *Old->Place = Old->NextOfObject;
    if (Old->NextOfObject)
      Old->NextOfObject->Place = Old->Place;
    deallocate(Old, sizeof *Old);
  }
}

void Copies::forget(FrozenObject &Released) {
  while (Released.Users) {
    Copy &One = *Released.Users->By;
    if (One.HoldsPaths) {
      One.Owner->IsWary = true;
      if (&One == Compiling)
        One.Owner->bePatient();
    }
    if (&One == Compiling && One.Owner->Caution < limits::MostCaution)
      ++One.Owner->Caution;
    drop(One);
  }
}

void Copies::beginCompile(Copy &Next) {
  Waiting.remove(Next);
  Next.Is = Copy::Stage::Compiling;
  Compiling = &Next;
  // Counting costs each call, so it starts only once much code could be lost.
  if (LostBytes > limits::LostCode ||
      UncountedBytes > limits::RunTimeMemory / 2)
    Next.Counters = static_cast<Word *>(allocate(CounterBytes));
}

void Copies::freeCode(Copy &One) {
  if (std::exchange(One.IsShown, false))
    hideFromDebugger(One.Image);
  deallocate(One.Image.Bytes, One.Image.Size);
  deallocate(std::exchange(One.Counters, nullptr), CounterBytes);
  Code.release(std::exchange(One.Pages, {}));
  One.Image = {};
}

void Copies::destroy(Copy &One) {
  freeCode(One);
  deallocate(&One, sizeof One + extraBytesFor(One.KeyLength));
}

void Copies::abortCompile() {
  Copy &One = *std::exchange(Compiling, nullptr);
  if (One.Is == Copy::Stage::Stale)
    return destroy(One);
  freeCode(One);
  One.Is = Copy::Stage::Waiting;
  Waiting.append(One);
}

void Copies::endCompile(void *NewCode) {
  Copy &One = *std::exchange(Compiling, nullptr);
  SiteRecord &In = *One.Owner;
  if (One.Pages.contains(addressOf(NewCode))) {
    One.IsShown = One.Image.Bytes != nullptr;
    if (One.IsShown)
      showToDebugger(One.Image);
    In.Caution -= In.Caution > 0;
  } else {
    freeCode(One);
  }
  unqueue(One);
  One.Is = Copy::Stage::Listed;
  One.Code = NewCode;
  Listed.append(One);
  ++In.Listed;
  ListedBytes += One.bytes();
  UncountedBytes += One.Counters ? 0 : One.bytes();

  Word &Slot = In.Table[FirstSlot + slotIndexOf(In, One.key())];
  Word *Entry = One.entry();
  Entry[EntryNext] = Slot == In.NoEntry ? 0 : Slot.load();
  Entry[EntryCode] = addressOf(NewCode);
  std::copy_n(One.key(), One.KeyLength, Entry + EntryHash);
  Entry[EntryHash] = hashOf(One.key(), One.KeyLength);
  Slot = addressOf(Entry);
  if (One.HoldsPaths && NewCode)
    fillSlots(One);
  else if (One.HoldsPaths)
    In.Paths.load()->giveUp(), In.bePatient();
  else if (In.Loop)
    In.Loop.load()->Slots[machineSlotOf(One.key()[1])] = addressOf(NewCode);
  ++Compiles;
  collect();
}

void Copies::retire(Copy &One) {
  SiteRecord &In = *One.Owner;
  Word *Slot = &In.Table[FirstSlot + slotIndexOf(In, One.key())], *Place = Slot;
  while (*Place != addressOf(One.entry()))
    Place = pointerTo<Word>(*Place) + EntryNext;
  uint64_t Next = One.entry()[EntryNext];
  *Place = Next == 0 && Place == Slot ? In.NoEntry : Next;
  clearSlots(One);
  Listed.remove(One);
  --In.Listed;
  ListedBytes -= One.bytes();
  One.Is = Copy::Stage::Retired;
  // Nothing tells when the last call has left one that does not count them.
  if (One.Counters || One.Pages.Size == 0)
    Retired.append(One);
  else
    LostBytes += One.bytes();
}

void Copies::drop(Copy &Unwanted) {
  dropUses(Unwanted);
  if (Unwanted.Is == Copy::Stage::Listed)
    return retire(Unwanted);
  unqueue(Unwanted);
  if (&Unwanted == Compiling) {
    Unwanted.Is = Copy::Stage::Stale;
    Unwanted.Owner = nullptr;
    return;
  }
  Waiting.remove(Unwanted);
  destroy(Unwanted);
}

static bool isRunning(const Copy &One) {
  uint64_t Calls = 0;
  for (size_t Index = 0; One.Counters && Index < CallCounters; ++Index)
    Calls |= One.Counters[Index * CacheLine / sizeof(Word)];
  return Calls != 0;
}

/// A call that has just found a copy, or is about to return from it, is not
/// counted. It has the time of many compiles to take those few steps.
void Copies::collect() {
  for (size_t Turns = std::min<size_t>(Retired.Size, 16); Turns > 0; --Turns) {
    Copy &One = *Retired.First;
    Retired.remove(One);
    if (isRunning(One))
      One.IdleSince = 0;
    else if (One.IdleSince == 0)
      One.IdleSince = Compiles;
    if (One.IdleSince != 0 && Compiles - One.IdleSince >= limits::GraceCompiles)
      destroy(One);
    else
      Retired.append(One);
  }
}

Copies::Room Copies::makeRoom(SiteRecord &For, bool MayEvict) {
  bool LacksMemory = ListedBytes > limits::RunTimeMemory / 4 * 3;
  if (!LacksMemory && For.Listed < limits::RunTimeCopies)
    return Room::Enough;
  if (!MayEvict)
    return Room::None;
  uint64_t Now = milliseconds();
  // The next call of a watched copy asks the library, which takes note.
  if (WatchedAt == 0) {
    WatchedAt = Now;
    Listed.forEach([](Copy &One) {
      One.entry()[EntryCode] = One.Owner->Ask;
      One.IsWatched = true;
    });
  }
  if (Now - WatchedAt < limits::IdleMilliseconds)
    return Room::Soon;
  WatchedAt = 0;
  size_t Evicted = 0;
  Listed.forEach([&](Copy &One) {
    if (!One.IsWatched.exchange(false))
      return;
    One.entry()[EntryCode] = addressOf(One.Code);
    if (Evicted < limits::RunTimeCopies / 8 &&
        (One.Owner == &For || (LacksMemory && One.Counters))) {
      drop(One);
      ++Evicted;
    }
  });
  return Evicted > 0 ? Room::Enough : Room::None;
}

} // namespace calltailor::jit
