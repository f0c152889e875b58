// GPURuntime.h: the functions of the HIP and CUDA runtimes that take a kernel's
// address. The two name them alike, and lay their arguments out alike.
#pragma once

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

namespace calltailor::gpu {

enum class Role : uint8_t { Register, Launch, LegacyLaunch, Set, Ask };

/// How a call says how many threads a block has.
enum class BlockIn : uint8_t { Nothing, Dim3, Config, Number, Answer };

/// An integer that a query writes through a pointer.
struct Answer {
  unsigned Parameter, Offset, Bits;
  /// Which of two kernels' answers holds for both.
  enum : uint8_t { Least, Most } Holds;
};

/// Places are those among the parameters in the source.
struct Function {
  llvm::StringRef Name;
  Role Does;
  unsigned Parameters, Handle;
  BlockIn Block = BlockIn::Nothing;
  unsigned BlockAt = 0;
  llvm::SmallVector<Answer, 2> Answers{};
};

/// In bytes; the second two are offsets in a cudaLaunchConfig_t.
constexpr unsigned Dim3Size = 12, BlockInConfig = 12, StreamInConfig = 32;

bool isInRuntime(llvm::StringRef Symbol);
/// Null for any other function, of the runtime too.
const Function *lookUp(llvm::StringRef Symbol);
/// The function \p Name of the runtime that has \p Symbol. With \p TakesStream,
/// it is the form with the same default stream.
std::string siblingOf(llvm::StringRef Symbol, llvm::StringRef Name,
                      bool TakesStream = false);

} // namespace calltailor::gpu
