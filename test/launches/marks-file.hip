// A marks file serves kernels as the attributes do, and max-clones bounds their variants.
// RUN: printf '[always_specialize]\nfun:shift=by(1,2,3)\n' > %t.marks
// RUN: %launch -O2 -Werror %arg-marks=%t.marks -DEXPECTED=9 %s -o %t && %t
// RUN: %launch -O2 %arg-marks=%t.marks %arg-max-clones=2 -DEXPECTED=3 %s -o %t 2>&1 | FileCheck %s && %t
// CHECK: warning: some calls of 'shift(int*, int)' run its general body: it has reached 2 copies
#include "launch.h"

__global__ void shift(int *data, int by) { data[LANE] <<= by; }
int main() {
  EXPECT(IS_VARIANT(shift<<<1, 1>>>(nullptr, 9)) && IS_VARIANT(shift<<<1, 1>>>(nullptr, OPAQUE(1))));
  EXPECT(!IS_VARIANT(shift<<<1, 1>>>(nullptr, OPAQUE(4))) && kernelCount == EXPECTED);
}
