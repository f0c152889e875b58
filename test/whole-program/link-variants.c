// Large bodies in archives, distributed back ends, options from the compile, and links without the passes.
// RUN: %cc -O2 -flto=thin -c %s -o %t.a.o && %cc -O2 -flto=thin -c -DOTHER %s -o %t.b.o
// RUN: rm -f %t.a && llvm-ar rc %t.a %t.b.o && %link -O2 -flto=thin %t.a.o %t.a -o %t && %t | grep 'copies 2'
// RUN: clang -O2 -flto=thin -fuse-ld=lld %t.a.o %t.a -o %t && %t | grep 'copies 0'
// RUN: clang -O2 -flto=thin -fuse-ld=lld -Wl,--thinlto-index-only %t.a.o %t.b.o -o %t
// RUN: clang -O2 -c -x ir %t.a.o -fthinlto-index=%t.a.o.thinlto.bc -save-temps=obj -o %t.a.native.o
// RUN: clang -O2 -c -x ir %t.b.o -fthinlto-index=%t.b.o.thinlto.bc -o %t.b.native.o
// RUN: clang %t.a.native.o %t.b.native.o -o %t && %t | grep 'copies 0'
// RUN: %cc -O2 -c -x ir %t.a.s.3.import.bc -fpass-plugin=%passes -o %t.a.native.o -w
// RUN: clang %t.a.native.o %t.b.native.o -o %t && %t | grep 'copies 2'
// RUN: %cc -Os -flto -c %s -o %t.a.o %arg-max-clones=1 && %cc -Os -flto -c -DOTHER %s -o %t.b.o
// RUN: %link -O2 -flto %t.a.o %t.b.o -o %t 2>&1 | grep 'reached 1 copies' && %t
// RUN: clang -O2 -flto -fuse-ld=lld %t.a.o %t.b.o -o %t && %t | grep 'copies 0'
#include "expect.h"

#define TIMES4(step) step step step step
extern volatile int sink, copies;
int outer(int x, [[always_specialize]] int by);
#ifdef OTHER
volatile int sink, copies;
NOINLINE static int inner(int x, [[always_specialize]] int by) {
  TIMES4(TIMES4(TIMES4(TIMES4(sink += by;))))
  copies += FOLDED(by);
  return x * by;
}
NOINLINE int outer(int x, int by) { return inner(x, by + 1); }
#else
int main(void) {
  EXPECT(outer(OPAQUE(5), 2) == 15 && outer(OPAQUE(5), 6) == 35);
  printf("copies %d\n", copies);
}
#endif
