#include "common/GPURuntime.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace calltailor::gpu {

static StringRef prefixOf(StringRef Symbol) {
  Symbol.consume_front("__");
  return Symbol.starts_with("hip")    ? "hip"
         : Symbol.starts_with("cuda") ? "cuda"
                                      : "";
}

/// These are for a default stream in each thread.
static StringRef suffixOf(StringRef Symbol) {
  return Symbol.ends_with("_spt")    ? "_spt"
         : Symbol.ends_with("_ptsz") ? "_ptsz"
                                     : "";
}

static StringRef stemOf(StringRef Symbol) {
  Symbol.consume_front("__");
  return Symbol.drop_front(prefixOf(Symbol).size())
      .drop_back(suffixOf(Symbol).size());
}

bool isInRuntime(StringRef Symbol) {
  return !prefixOf(Symbol).empty() && !stemOf(Symbol).empty() &&
         isUpper(stemOf(Symbol).front());
}

const Function *lookUp(StringRef Symbol) {
  constexpr Answer Count{0, 0, 32, Answer::Least};
  // clang-format off
  static const Function All[] = {
      {"RegisterFunction", Role::Register, 10, 1},
      {"LaunchKernel", Role::Launch, 6, 0, BlockIn::Dim3, 2},
      {"LaunchCooperativeKernel", Role::Launch, 6, 0, BlockIn::Dim3, 2},
      {"ExtLaunchKernel", Role::Launch, 9, 0, BlockIn::Dim3, 2},
      {"LaunchKernelExC", Role::Launch, 3, 1, BlockIn::Config, 0},
      {"Launch", Role::LegacyLaunch, 1, 0},
      {"LaunchByPtr", Role::LegacyLaunch, 1, 0},
      {"FuncSetAttribute", Role::Set, 3, 0},
      {"FuncSetCacheConfig", Role::Set, 2, 0},
      {"FuncSetSharedMemConfig", Role::Set, 2, 0},
      {"OccupancyMaxActiveBlocksPerMultiprocessor", Role::Ask, 4, 1, BlockIn::Number, 2, {Count}},
      {"OccupancyMaxActiveBlocksPerMultiprocessorWithFlags", Role::Ask, 5, 1, BlockIn::Number, 2, {Count}},
      {"OccupancyMaxPotentialBlockSize", Role::Ask, 5, 2, BlockIn::Answer, 1, {Count, {1, 0, 32, Answer::Least}}},
      {"OccupancyAvailableDynamicSMemPerBlock", Role::Ask, 4, 1, BlockIn::Number, 3, {{0, 0, 64, Answer::Least}}},
      {"OccupancyMaxActiveClusters", Role::Ask, 3, 1, BlockIn::Config, 2, {Count}},
      {"OccupancyMaxPotentialClusterSize", Role::Ask, 3, 1, BlockIn::Config, 2, {Count}}};
  // Of a kernel's attributes only numRegs could mislead. The limits hold, since a launch beyond a variant's runs the general kernel.
  static const Function HIPAttributes{"FuncGetAttributes", Role::Ask, 2, 1, BlockIn::Nothing, 0, {{0, 32, 32, Answer::Most}}};
  static const Function CUDAAttributes{"FuncGetAttributes", Role::Ask, 2, 1, BlockIn::Nothing, 0, {{0, 28, 32, Answer::Most}}};
  // clang-format on
  if (!isInRuntime(Symbol))
    return nullptr;
  if (stemOf(Symbol) == HIPAttributes.Name)
    return prefixOf(Symbol) == "hip" ? &HIPAttributes : &CUDAAttributes;
  const Function *Found = find_if(
      All, [&](const Function &One) { return One.Name == stemOf(Symbol); });
  return Found == std::end(All) ? nullptr : Found;
}

std::string siblingOf(StringRef Symbol, StringRef Name, bool TakesStream) {
  return (prefixOf(Symbol) + Name + (TakesStream ? suffixOf(Symbol) : ""))
      .str();
}

} // namespace calltailor::gpu
