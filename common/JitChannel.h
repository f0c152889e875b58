// JitChannel.h: the memory that a program shares with its compiler, and what
// they say through it. The program makes a request. The compiler then asks for
// all that it needs, and sends the copy. Each message takes the program little
// time, and it answers only when one of its calls comes by.
// It may change with each version, since the parts are used together only if
// theirs are equal. It includes nothing of LLVM.
#pragma once

#include <atomic>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <ctime>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace calltailor::jit {

/// Bytes in the program.
struct Block {
  uint64_t Begin = 0, Size = 0;

  bool contains(uint64_t Address) const { return Address - Begin < Size; }
};

constexpr size_t PageSize = 4096, MaxRegions = 40;
/// A copy that counts its running calls spreads them over so many words, this
/// far apart. Their sum is the number.
constexpr size_t CallCounters = 16, CacheLine = 64;

/// The data of its message is the key, and then the addresses of the functions
/// in JitHelpers.def.
struct Request {
  /// With 0, the compiler only shows that it can start.
  uint64_t LLVMMajor;
  /// It ends the name of the copy.
  uint64_t Number;
  Block Bitcode;
  uint64_t Addresses, General, KeyLength;
  /// The program or library that has the site.
  Block Library;
  /// All frozen memory lies within these.
  Block Regions[MaxRegions];
  /// Where the copy is to count its running calls, or 0.
  uint64_t Counters;
  /// Those of the Machine that has this site, or 0.
  uint64_t Slots, Miss, IsSampled;
  /// Its records, if the copy is to hold the paths that have run.
  Block Records;
  /// A byte that is cleared before the copy's frozen objects are released.
  uint64_t MayGuess;
  /// Those of JitFeatures.def that its processor has, as bits.
  uint64_t Features;
  uint32_t MaxSeconds, MaxMegabytes;
  /// The process whose map for perf is to list the copy, or 0.
  int32_t PerfProcess;
  bool Explains;
  char DumpFolder[PATH_MAX];
};

/// What the compiler says. An answer replaces the data, and has none if the
/// program declines.
enum class Message : uint8_t {
  /// The Size bytes at Address, of the site or of an object that was found.
  Read,
  /// The Blocks of the frozen object at Address. The copy then counts as made
  /// from it.
  FindObject,
  /// For each page of the Size bytes at Address in an arena, as a uint16_t: 1
  /// more than the offset at which its first allocation starts, or 0.
  FindAllocations,
  /// The Block of up to Size bytes around Address that the loader has mapped
  /// read-only, and then its bytes.
  ReadConstant,
  /// The address of room for Size bytes of code with as many frames as Address
  /// says.
  Reserve,
  /// The data goes to the offset Address of the code.
  WriteCode,
  /// The same, of the object file of Size bytes that debuggers read.
  WriteImage,
  /// The data has a Record::Use for each of the request's records.
  WriteUses,

  // These end a request.
  /// The data is a Result, and then its Frames.
  Done,
  /// The data says why this key gets no copy.
  Refused,
  /// The data says why no key of this site will.
  Unable,
};

struct Result {
  uint64_t EntryOffset, Microseconds, LoadingMicroseconds;
  /// False if the copy could not be made to count its calls.
  bool CountsCalls;
  /// What the copy still interprets, if anything.
  char Note[400];
};

/// A function and its unwind record, as offsets in the code, in that order.
struct Frame {
  uint32_t Start, Record;
};

struct Channel {
  enum : uint8_t { Nobody, Compiler, Program };

  // These stay first in every version.
  /// Whose turn it is. Only that side touches what follows the counters.
  std::atomic<uint32_t> Turn;
  /// A robust futex of the compiler, so the kernel marks it when that ends.
  std::atomic<uint32_t> Owner;
  /// Why it has ended, if it knows.
  char Failure[400];

  /// It grows for as long as the compiler has the turn and is not stuck.
  std::atomic<uint32_t> Ticks;
  /// The requests that were made, and the last that a worker has begun.
  std::atomic<uint32_t> Made, Begun;

  Request Asked;
  Message Says;
  uint64_t Address, Size;
  /// Of the data.
  uint64_t Length;
  alignas(8) char Data[1 << 17];

  void passTo(uint32_t Side) {
    Turn.store(Side);
    syscall(SYS_futex, &Turn, FUTEX_WAKE, INT_MAX);
  }
  /// It may return early. \p Word need not be mapped any more.
  static void sleepWhile(const void *Word, uint32_t Value, long Milliseconds) {
    timespec Time{Milliseconds / 1000, Milliseconds % 1000 * 1000000};
    syscall(SYS_futex, Word, FUTEX_WAIT, Value,
            Milliseconds > 0 ? &Time : nullptr);
  }
  /// For the compiler: ends a request with a reason.
  void refuse(Message How, const char *Why) {
    Says = How;
    std::snprintf(Data, sizeof(Result::Note), "%s", Why);
    passTo(Program);
  }
};

/// The program's end of the channel is this descriptor when the compiler
/// starts.
constexpr int ChannelDescriptor = 3;
constexpr const char *CompilerName = "calltailor-compiler";

/// What calltailor-jit-N.so gives the compiler.
struct EngineInterface {
  /// This one stays first in every version.
  const char *Version;
  /// It serves the request to its end, or ends the process.
  void (*Compile)(Channel &, uint64_t LoadingMicroseconds);
};

constexpr const char *EngineSymbol = "calltailor_jit_engine";

} // namespace calltailor::jit
