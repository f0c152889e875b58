// A link specializes for a mark that only the caller has seen, and does not bind other callers to its must_specialize.
// RUN: %cc -O2 -flto -c -DOTHER %s -o %t.other.o && %cc -O2 -flto -c %s -o %t.o
// RUN: %link -O2 -flto %t.o %t.other.o -o %t && %t && llvm-nm %t | grep -c scale.tailored | grep -x 2
// RUN: %cc -O2 -flto -c -DPACKED %s -o %t.o
// RUN: not %link -O2 -flto %t.o %t.other.o -o %t 2>&1 | FileCheck %s
// CHECK: must be specialized, but its definition lacks the mark, and the declaration cannot tell which argument carries it
#include "expect.h"

struct Pair {
  long a, b;
};
#ifdef OTHER
NOINLINE int scale(int x, int by) { return x * by; }
int unaware(int by) { return scale(OPAQUE(1), by); }
NOINLINE long sum(struct Pair p) { return p.a + p.b + OPAQUE(0); }
#elif defined(PACKED)
long sum([[must_specialize]] struct Pair p);
int main(void) { return sum((struct Pair){1, 2}); }
#else
int scale(int x, [[must_specialize]] int by), unaware(int by);
int main(void) { EXPECT(scale(OPAQUE(2), 3) + scale(OPAQUE(2), 4) == 14 && unaware(OPAQUE(5)) == 5); }
#endif
