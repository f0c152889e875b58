#include "runtime/library/Processor.h"

// The header is written for C.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
#define _Bool bool
#include <sys/platform/x86.h>

namespace calltailor::jit {

uint64_t activeFeatures() {
  const bool Active[] = {
#define FEATURE(NAME, LLVM_NAME) CPU_FEATURE_ACTIVE(NAME),
#include "common/JitFeatures.def"
  };
  uint64_t Bits = 0, Index = 0;
  for (bool One : Active)
    Bits |= uint64_t{One} << Index++;
  return Bits;
}

} // namespace calltailor::jit
