// With link-time optimization, the body may be in another file.
// RUN: %cc -O2 -flto -c %s -o %t.a.o && %cc -O2 -flto -c -DOTHER %s -o %t.b.o
// RUN: %link -O2 -flto %t.a.o %t.b.o -o %t && %t
// RUN: %cc -O2 -flto=thin -c %s -o %t.a.o && %cc -O2 -flto=thin -c -DOTHER %s -o %t.b.o
// RUN: %link -O2 -flto=thin %t.a.o %t.b.o -o %t && %t
#include "expect.h"

int scale(int x, [[always_specialize]] int by);
#ifdef OTHER
NOINLINE int scale(int x, int by) { return FOLDED(by) ? x * by : -1; }
#else
int main(void) { EXPECT(scale(OPAQUE(5), 3) == 15 && scale(OPAQUE(5), 7) == 35); }
#endif
