// A library that was stored with version 1 of the IR marks is specialized in a link, and right without the passes.
// The library has its marks whatever this file says.
// UNSUPPORTED: unmarked
// RUN: cp %S/../support/marks-1/full.bc %t.full.o && cp %S/../support/marks-1/thin.bc %t.thin.o
// RUN: %cc -O2 -flto=full -c %s -o %t.o && %link -O2 -flto=full %t.o %t.full.o -o %t && %t
// RUN: %cc -O2 -flto=thin -c %s -o %t.o && %link -O2 -flto=thin %t.o %t.thin.o -o %t && %t
// RUN: llvm-nm %t | FileCheck %s
// RUN: clang -O2 -flto=thin -fuse-ld=lld %t.o %t.thin.o -o %t && %t plain
// CHECK: scale.tailored
#include "expect.h"

int scale(int x, [[must_specialize]] int by), average(int sum, [[always_specialize(2, 4)]] int count);
int triple(int x), half(int x);
int main(int count, char **) {
  EXPECT(triple(OPAQUE(5)) == 15 && half(OPAQUE(8)) == 4);
  EXPECT(average(OPAQUE(12), OPAQUE(4)) == 3 && average(OPAQUE(12), OPAQUE(3)) == -4);
  EXPECT(abs(scale(OPAQUE(2), 7) + scale(OPAQUE(2), 9)) == 32);
  if (count == 1)
    EXPECT(scale(OPAQUE(2), 11) + scale(OPAQUE(2), 13) == 48);
}
