// A library that was stored with version 2 of the IR marks keeps all of them in a link, and at run time.
// UNSUPPORTED: sanitized, unmarked
// RUN: cp %S/../support/marks-2/full.bc %t.full.o && cp %S/../support/marks-2/thin.bc %t.thin.o
// RUN: %cc -O2 -flto=full -c %s -o %t.o && %link -O2 -flto=full %t.o %t.full.o %jit -o %t && %t
// RUN: %cc -O2 -flto=thin -c %s -o %t.o && %link -O2 -flto=thin %t.o %t.thin.o %jit -o %t && %t
// RUN: env CALLTAILOR_JIT=hot=100 %t
#include "expect.h"
#include <calltailor/jit.h>

int scale(int x, [[must_specialize]] int by), average(int sum, [[always_specialize(2, 4)]] int count);
int triple(int x), half(int x), shift(int x, int by);
unsigned long quotient(unsigned __int128 a, unsigned __int128 b);
extern int divisions;
int main(void) {
  EXPECT(triple(OPAQUE(5)) == 15 && half(OPAQUE(8)) == 4);
  EXPECT(average(OPAQUE(12), OPAQUE(4)) == 3 && average(OPAQUE(12), OPAQUE(3)) == -4);
  EXPECT(scale(OPAQUE(2), 11) + scale(OPAQUE(2), 13) == 48);
  for (int call = 0; call < 1000; ++call)
    EXPECT(abs(shift(OPAQUE(3), OPAQUE(2))) == 12);
  calltailor_jit_wait();
  // Only the compiler of the major that built the library makes copies for it.
  EXPECT(shift(OPAQUE(3), OPAQUE(2)) == (__clang_major__ == 19 ? 12 : -12));
  EXPECT(quotient(OPAQUE((unsigned __int128)91), OPAQUE((unsigned __int128)7)) == 13 && OPAQUE(divisions) == 1);
}
