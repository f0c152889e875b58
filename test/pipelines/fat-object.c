// A fat object cannot know how it will be linked, so a call across files is a warning until an LTO link judges it.
// RUN: %cc -O2 -flto -ffat-lto-objects -DOTHER -c %s -o %t.other.o
// RUN: %cc -O2 -flto -ffat-lto-objects -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: %link -O2 -flto -ffat-lto-objects %t.o %t.other.o -o %t && %t
// RUN: not %cc -O2 -flto -ffat-lto-objects -DWRONG -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=WRONG
// CHECK: warning: parameter 'by' of 'scale' must be specialized, which only a link with LTO can do
// WRONG: error: parameter 'by' of 'scale' must be specialized, but
#include "expect.h"

int scale(int x, [[must_specialize]] int by);
#ifdef OTHER
NOINLINE int scale(int x, int by) { return FOLDED(by) ? x * by : -1; }
#elif defined(WRONG)
int main(void) { return scale(1, OPAQUE(2)); }
#else
int main(void) { EXPECT(scale(OPAQUE(2), 3) + scale(OPAQUE(2), 4) == 14); }
#endif
