// Program.h: the running program, as the engine sees it through the channel.
// Each question waits for its answer. Once the program declines one that it
// must know, the request is stale, and all bytes read as zeros.
#pragma once

#include "common/JitChannel.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"

#include <optional>
#include <string>

namespace calltailor::jit {

class Program {
public:
  explicit Program(Channel &With);

  std::string read(Block Bytes);
  template <class T>
  llvm::SmallVector<T, 0> readArray(uint64_t At, size_t Count) {
    return arrayOf<T>(read({At, Count * sizeof(T)}));
  }
  bool mayBeFrozen(uint64_t Address) const;
  /// The blocks of the frozen object at \p Address, by address. Empty if none
  /// is.
  llvm::SmallVector<Block, 0> frozenAt(uint64_t Address);
  /// Cuts one of these into runs of whole allocations, of about a page each.
  llvm::SmallVector<Block, 0> runsOf(Block Whole);
  /// Some read-only bytes around \p Address, and where they start.
  std::pair<uint64_t, std::string> constantsAround(uint64_t Address);

  /// The address of room for a copy, or 0.
  uint64_t reserve(size_t Bytes, size_t Frames);
  void send(Message What, llvm::StringRef Bytes);
  void finish(const Result &Made, llvm::ArrayRef<Frame> Frames);

  const Request Asked;
  llvm::SmallVector<uint64_t> Key;
  /// Those of JitHelpers.def that it has.
  llvm::StringMap<uint64_t> Helpers;
  bool IsStale = false;

private:
  llvm::StringRef ask(Message What, uint64_t Address, uint64_t Size);
  template <class T>
  static llvm::SmallVector<T, 0> arrayOf(llvm::StringRef Bytes) {
    llvm::SmallVector<T, 0> All(Bytes.size() / sizeof(T));
    std::copy_n(Bytes.begin(), All.size() * sizeof(T),
                reinterpret_cast<char *>(All.data()));
    return All;
  }

  Channel &With;
};

} // namespace calltailor::jit
