// A test of a byte against a constant bit set becomes a comparison or one look-up, and keeps all 256 answers.
// RUN: %cc -O2 %s -o %t && %t
// RUN: %cc -O2 -S -emit-llvm %s -o - | FileCheck %s --implicit-check-not=@digits --implicit-check-not=@others --implicit-check-not=@scattered
// RUN: %if !sanitized %{ %cc -O2 -DMARK=jit_specialize %s %jit -o %t && env CALLTAILOR_JIT=eager %t %}
// CHECK: @half =
// CHECK: @byte.test = {{.*}} [257 x i8]
// CHECK-NOT: @byte.test{{.*}} =
#include "expect.h"

#ifndef MARK
#define MARK always_specialize
#endif

typedef unsigned char Byte;
static const Byte digits[32] = {[6] = 0xff, 3}, others[32] = {[0 ... 29] = 0xff, 0x7f};
static const Byte scattered[32] = {0x81, [12] = 0x5a, [31] = 0x80};
// It has no answer for the bytes that the program never asks about.
static const Byte half[16] = {0x81, [12] = 0x5a};

NOINLINE static int count([[MARK]] const Byte *set, const Byte *text, int length) {
  int at = 0;
  while (at < length && set[text[at] / 8] & 1 << text[at] % 8)
    ++at;
  return at;
}

int main(void) {
  for (int c = 0; c < 256; ++c) {
    const Byte text[] = {OPAQUE(c), c};
    int length = OPAQUE(2);
    int isScattered = c == 0 || c == 7 || c == 97 || c == 99 || c == 100 || c == 102 || c == 255;
    EXPECT(count(digits, text, length) == 2 * (c >= '0' && c <= '9'));
    EXPECT(count(others, text, length) == 2 * (c < 247));
    EXPECT(count(scattered, text, length) == 2 * isScattered);
    EXPECT(c >= 128 || count(half, text, length) == 2 * isScattered);
  }
}
