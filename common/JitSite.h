// JitSite.h: what compiled code and the run-time library agree on. A site is
// the record of one function that is specialized at run time.
// Programs contain this layout, so a change needs a new SiteFormat.
// It includes nothing of LLVM.
#pragma once

#include <atomic>
#include <cstdint>

namespace calltailor::jit {

constexpr uint64_t SiteFormat = 1;

/// The marked arguments, cut into 64-bit words, are the key. Its hash starts as
/// the first word, and takes each other one as Hash * WordMixer + Word. That
/// factor is odd, and fits into an instruction.
constexpr uint64_t WordMixer = 0x61C88647;
/// A table's first multiplier.
constexpr uint64_t KeyMixer = 0x9E3779B97F4A7C15;

struct KeyWord {
  // NOLINTNEXTLINE(performance-enum-size): programs contain this width.
  enum Kind : uint32_t { Integer, Real, FunctionPointer, DataPointer, Bytes };

  const char *Name;
  Kind Is;
  uint32_t Bits;
};

/// Tables and entries are arrays of these. Calls read them without a lock.
using Word = std::atomic<uint64_t>;

/// A key's slot is the top SlotBits of Hash * Multiplier, and holds the address
/// of an entry. If that has another key, the call asks the library, provided
/// that FrozenSize is not 0 and its data pointers lie within that range.
enum TableField : uint8_t { Multiplier, FrozenBegin, FrozenSize, FirstSlot };
constexpr unsigned SlotBits = 12;

/// The hash stands in place of the key's first word, and the others follow.
enum EntryField : uint8_t { EntryCode, EntryHash };

/// A function that is only called goes by its PLT entry, as a call does: to
/// take its address could fail the link, or end its lazy binding.
struct Address {
  void *Absolute;
  /// From this record. It counts unless it is 0.
  int32_t Relative;

  uint64_t value() const {
    return Relative == 0 ? reinterpret_cast<uintptr_t>(Absolute)
                         : reinterpret_cast<uintptr_t>(this) + Relative;
  }
};

struct Site {
  // These three stay in every format.
  /// At first it has the multiplier 0 and one slot, whose entry marks empty
  /// slots. That entry's code asks the library.
  std::atomic<Word *> Table;
  uint64_t Format;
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

/// void *(Site *, const uint64_t *Key): the code that this call is to run.
constexpr const char *LookUpSymbol = "calltailor_jit_look_up";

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

/// With these among the symbols, a program's own unwinder learns of copies.
/// The first pair is libgcc's, and the second libunwind's.
constexpr const char *FrameRegistries[2][2] = {
    {"__register_frame", "__deregister_frame"},
    {"__unw_add_dynamic_eh_frame_section",
     "__unw_remove_dynamic_eh_frame_section"}};

} // namespace calltailor::jit
