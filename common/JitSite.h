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
  };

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

/// A thread-local int64_t, in the initial-exec model. Each turn of a loop takes
/// 1 off it.
constexpr const char *CountdownSymbol = "calltailor_jit_countdown";
/// void *(Site *, uint64_t *Key): the code that this call is to run.
constexpr const char *LookUpSymbol = "calltailor_jit_look_up";
/// void *(Site *, uint64_t *Key, Site *Rest, uint64_t *RestKey, Progress *),
/// for a loop that has ended the countdown: the code for the rest of this call,
/// or null. So is Rest, where the call cannot move.
constexpr const char *PollSymbol = "calltailor_jit_poll";

// In a site's bitcode.

/// Named metadata: one node of names. The first is that of the marked function,
/// and of two equal ones the later counts.
constexpr const char *SymbolsNode = "calltailor.symbols";
/// It ends the names of the symbols that are local in the program.
constexpr const char *LocalSuffix = ".local";
/// A function attribute: its own library calls this body, even if another
/// overrides the name.
constexpr const char *BoundLocally = "calltailor-bound-locally";
/// Module flag: the N of the program's -ON.
constexpr const char *LevelFlag = "calltailor.level";

} // namespace calltailor::jit
