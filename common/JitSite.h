// JitSite.h: what compiled code and the run-time library agree on. A site is
// the record of one function that is specialized at run time.
// Programs contain this layout, so a change needs a new SiteFormat.
// It includes nothing of LLVM.
#pragma once

#include <atomic>
#include <cstdint>

namespace calltailor::jit {

/// The entry tests of format 1 follow no chain and count nothing.
constexpr uint64_t SiteFormat = 2;

/// The marked arguments, cut into 64-bit words, are the key. Its hash starts as
/// the first word, and takes each other one as Hash * WordMixer + Word. That
/// factor is odd, and fits into an instruction.
constexpr uint64_t WordMixer = 0x61C88647;
/// The multiplier of every table but a site's first.
constexpr uint64_t KeyMixer = 0x9E3779B97F4A7C15;

struct KeyWord {
  // NOLINTNEXTLINE(performance-enum-size): programs contain this width.
  enum Kind : uint32_t {
    Integer,
    Real,
    /// It counts wherever it points.
    AnyPointer,
    /// Unless it is frozen, there is no copy.
    DataPointer,
    Bytes,
    /// A field of a struct. It is taken for 0 unless it lies within
    /// 1 << FrozenBits of FrozenBegin.
    FieldPointer,
    /// A DataPointer that may as well be a writable state.
    StatePointer,
    /// The same, if its copies are to hold only the paths that have run.
    LargeMachine,
  };

  bool mustBeFrozen() const { return Is == DataPointer || Is >= StatePointer; }
  bool isData() const { return mustBeFrozen() || Is == FieldPointer; }

  const char *Name;
  Kind Is;
  uint32_t Bits;
};
constexpr unsigned FrozenBits = 36;

/// Tables and entries are arrays of these. Calls read them without a lock.
using Word = std::atomic<uint64_t>;

/// A key's slot is the top SlotBits of Hash * Multiplier, and holds the address
/// of the first entry of a chain. A call that finds no entry takes MissCost off
/// its thread's countdown, and asks the library if that ends below 0.
enum TableField : uint8_t { Multiplier, FrozenBegin, MissCost, FirstSlot };
constexpr unsigned SlotBits = 12;
/// A cost that no countdown covers.
constexpr uint64_t AlwaysAsk = uint64_t(1) << 50;

/// The hash stands in place of the key's first word, and the others follow.
/// The last entry of a chain has 0 for the next.
enum EntryField : int8_t { EntryNext = -1, EntryCode, EntryHash };

/// A function that is only called goes by its PLT entry, as a call does: to
/// take its address could fail the link, or end its lazy binding.
struct Address {
  uint64_t Absolute;
  /// From this record. It counts unless it is 0.
  int32_t Relative;
};

struct Site {
  // These three stay in every format.
  /// At first it has the multiplier 0 and one slot, whose entry marks empty
  /// slots. That entry's code asks the library.
  std::atomic<Word *> Table;
  uint64_t Format;
  /// Null if the site is for the rest of a call that is running.
  void *General;

  const char *Name;
  uint64_t KeyLength;
  const KeyWord *Key;
  /// Why there can be no copy, or null.
  const char *Refusal;
  uint64_t LLVMMajor;
  const char *Bitcode;
  uint64_t BitcodeSize;
  /// One for each name in the bitcode's list of symbols.
  const Address *Addresses;
};

/// What the library notes about a call that has loops. It lies in that call's
/// frame, and starts as zeros.
struct Progress {
  uint64_t Turns, TurnsWhenAsked;
};

/// The loop of a virtual machine. Each of its functions takes the number of an
/// entrance, a cursor and the live values, and may jump to any other with them.
struct Machine {
  /// What a station that finds no copy takes off its thread's countdown.
  Word Cost;
  /// While this is not 0, no call enters a copy of paths, so that a sample
  /// shows all that runs.
  Word IsSampled;
  /// Where a miss goes on: the general loop, or for a burst the recorder.
  std::atomic<void *> Next;
  /// Its key is the entrance, the cursor and the other pointers. The dispatch
  /// is entrance 0, and has no cursor.
  Site *Loop;
  /// The last counts, and picks one of the others or a copy.
  void *General, *Recorder, *Miss;
  /// A cursor's slot has a copy that may have an entry for it, or 0.
  Word *Slots;
};
constexpr unsigned MachineSlotBits = 14;
constexpr uint32_t machineSlotOf(uint64_t Cursor) {
  return static_cast<uint32_t>(Cursor * WordMixer) >> (32 - MachineSlotBits);
}

/// A context is the last pin that a machine has passed, and its cursor there.
constexpr unsigned CursorBits = 48;
constexpr uint64_t contextOf(uint64_t Pin, uint64_t Cursor) {
  return Pin << CursorBits | Cursor;
}
constexpr uint64_t pinOf(uint64_t Context) { return Context >> CursorBits; }
constexpr uint64_t cursorOf(uint64_t Context) {
  return Context & ((uint64_t(1) << CursorBits) - 1);
}

/// Something that a machine's recorder has seen.
struct Record {
  /// An event is the number of a block that has run, or one of these plus the
  /// number of a pin or of a companion, or the index of a step. Only those have
  /// a value. Start says that the recorder was entered in this context.
  static constexpr uint32_t Start = 1U << 28, Index = 1U << 29, Pin = 1U << 30,
                            Companion = 1U << 31;
  /// What a copy has made of it.
  enum Use : uint8_t { Unused, Held, Entered };

  /// A pointer is 0 unless it is frozen.
  uint64_t Context, Value;
  uint32_t Event;
  /// In the last sample.
  uint16_t Hits;
  /// In the copies so far, and in the one that is being compiled.
  Use Is, WillBe;

  bool isPin() const { return (Event & Pin) != 0; }
};

/// A thread-local int64_t, in the initial-exec model. Each turn of a loop takes
/// 1 off it.
constexpr const char *CountdownSymbol = "calltailor_jit_countdown";
/// void *(Site *, uint64_t *Key): the code that this call is to run.
constexpr const char *LookUpSymbol = "calltailor_jit_look_up";
/// void *(Site *, uint64_t *Key, Site *Rest, uint64_t *RestKey, Progress *),
/// for a loop that has ended the countdown: the code for the rest of this call,
/// or null. So is Rest, where the call cannot move.
constexpr const char *PollSymbol = "calltailor_jit_poll";
/// void *(Machine *, uint64_t *Key), for a station that has ended the
/// countdown: the code that is to go on.
constexpr const char *EnterSymbol = "calltailor_jit_enter";
/// void(uint64_t Context, uint32_t Event, uint64_t Value, Machine *).
constexpr const char *RecordSymbol = "calltailor_jit_record";

// In a site's bitcode.

/// Named metadata: one node of names. The first is that of the marked function,
/// and of two equal ones the later counts.
constexpr const char *SymbolsNode = "calltailor.symbols";
/// It ends the names of the symbols that are local in the program.
constexpr const char *LocalSuffix = ".local";
/// It starts the name of an array whose bytes stand for the labels of a
/// function.
constexpr const char *LabelsPrefix = "calltailor.labels.";
/// A function attribute: its own library calls this body, even if another
/// overrides the name.
constexpr const char *BoundLocally = "calltailor-bound-locally";
/// Module flag: the N of the program's -ON.
constexpr const char *LevelFlag = "calltailor.level";

} // namespace calltailor::jit
