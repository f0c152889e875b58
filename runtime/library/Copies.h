// Copies.h: the keys that are hot, from when they wait for the compiler until
// their code is freed, and the tables in which calls find them. The caller
// holds the library's lock, unless a function says otherwise.
//
// Invariant: a call that reads a table at any moment gets the code for its key
// or none, and code that may be running stays as it is.
#pragma once

#include "common/JitSite.h"
#include "runtime/library/CodeSpace.h"
#include "runtime/library/Debugger.h"
#include "runtime/library/FrozenMemory.h"
#include "runtime/library/Heap.h"
#include "runtime/library/Profile.h"

namespace calltailor::jit {

struct Copy;

/// What the library keeps for a site. The site itself goes when its library is
/// closed, so that may be read only while it is known to be there.
struct SiteRecord {
  static constexpr size_t QueueBuckets = 256;

  /// Null until the site has one. It needs no lock.
  static SiteRecord *of(const Site &At);

  Word Table[FirstSlot + (1 << SlotBits)];
  SiteRecord *Before, *After;
  Site *At;
  Block Library;
  uint64_t KeyLength;
  /// The entry that marks empty slots, and its code, which asks the library.
  uint64_t NoEntry, Ask;
  /// Chains of those that are in no slot yet.
  Copy *Queue[QueueBuckets];
  size_t Listed;
  std::atomic<uint32_t> Queued;
  /// How often its threshold is doubled, for compiles that were wasted.
  std::atomic<uint8_t> Caution;
  std::atomic<bool> IsRefused;
  /// The refusals that the log has had, as a set of bits.
  std::atomic<uint8_t> Said;

  // For the loop of a machine.
  std::atomic<Machine *> Loop;
  std::atomic<Profile *> Paths;
  /// The stations since the last sample, and the turns of this one.
  std::atomic<uint64_t> Heat, SampleTurns;
  /// How often its threshold is doubled.
  std::atomic<uint8_t> Patience;
  /// Once a release has cost it a copy, a sample leaves out the code that was
  /// frozen after the sample before it. These are serial numbers.
  std::atomic<bool> IsWary;
  std::atomic<uint32_t> NewestAllowed, NewestAtSample;

  void bePatient() {
    if (Patience < limits::MachinePatience)
      ++Patience;
  }
};

/// That a copy is made from an object.
struct Use {
  Copy *By;
  FrozenObject *Of;
  Use *NextOfCopy, *NextOfObject, **Place;
};

struct Copy {
  enum class Stage : uint8_t {
    Waiting,
    Compiling,
    /// What it was being made from has been released.
    Stale,
    /// Calls find it. After a refusal its code is the general body.
    Listed,
    Retired,
  };

  Copy *Before, *After, *NextInQueue;
  SiteRecord *Owner;
  Stage Is;
  size_t KeyLength;
  /// By which it was counted.
  uint64_t CountHash;
  Use *Uses;

  void *Code;
  Block Pages;
  DebugImage Image;
  bool IsShown;
  /// Of its running calls, or null.
  Word *Counters;
  /// No call has come since the last look for idle copies.
  std::atomic<bool> IsWatched;
  /// The number of compiles when it was first seen retired and idle, or 0.
  uint64_t IdleSince;
  /// It holds the paths that a machine has run, and its key is only a name.
  bool HoldsPaths;
  /// The slots that lead to it.
  uint32_t Entries;
  /// Such a copy reads this before it takes a guest call or return for one that
  /// it knows.
  std::atomic<bool> MayGuess;

  // The entry and the key follow.
  Word *entry() { return reinterpret_cast<Word *>(this + 1) + 1; }
  uint64_t *key() {
    return reinterpret_cast<uint64_t *>(entry() + EntryHash + KeyLength);
  }
  size_t bytes() const { return Pages.Size + Image.Size; }
};

/// The copy that calls with \p Key find, or null. It needs no lock.
Copy *findListed(SiteRecord &In, const uint64_t *Key);

class Copies {
public:
  /// Null if memory ran out.
  SiteRecord *recordFor(Site &At, uint64_t FrozenStart);
  /// Forgets the sites whose library has been closed. With \p MayRead, none is
  /// being closed at this moment.
  void dropUnloadedSites(bool MayRead);

  /// Puts \p Key last among those that wait, unless it is being compiled.
  Copy *enqueue(SiteRecord &In, const uint64_t *Key);
  void enqueuePaths(SiteRecord &In);
  static Copy *findQueued(SiteRecord &In, const uint64_t *Key);
  bool addUse(Copy &By, FrozenObject &Of);
  /// Drops all that is made from \p Released.
  void forget(FrozenObject &Released);

  void beginCompile(Copy &Next);
  /// It waits again, unless it is stale.
  void abortCompile();
  /// Lets calls find it, with \p Code.
  void endCompile(void *Code);
  void drop(Copy &Unwanted);

  enum class Room : uint8_t { Enough, Soon, None };
  /// Evicts copies that no call has come to for a while, if \p For needs that.
  Room makeRoom(SiteRecord &For, bool MayEvict);

  List<SiteRecord> Sites;
  List<Copy> Waiting;
  Copy *Compiling = nullptr;
  CodeSpace Code;

private:
  void unqueue(Copy &One);
  void dropUses(Copy &One);
  void freeCode(Copy &One);
  void destroy(Copy &One);
  void retire(Copy &One);
  void fillSlots(Copy &One);
  void clearSlots(Copy &One);
  void collect();
  void dropSite(SiteRecord &Gone);

  /// The oldest first.
  List<Copy> Listed, Retired;
  size_t ListedBytes = 0;
  /// Of the copies that do not count their calls: all, and those retired.
  size_t UncountedBytes = 0, LostBytes = 0;
  uint64_t Compiles = 0;
  /// When the listed copies began to be watched, or 0.
  uint64_t WatchedAt = 0;
};

} // namespace calltailor::jit
