// A struct or closure counts by its numbers and frozen pointers, whatever its size. Its padding and its other pointers
// are no part of the key.
// RUN: %cxx -O2 -Werror %s %jit -o %t && %log %t 2>&1 | FileCheck %s
// CHECK-COUNT-2: 'small({{.*}} compiled in
// CHECK-NOT: 'small(
// CHECK-COUNT-3: 'large({{.*}} compiled in
// CHECK-NOT: 'large(
// CHECK-COUNT-2: forAll{{.*}} compiled in
// CHECK: 'small({{.*}} compiled in
// CHECK: 'large({{.*}} compiled in
// CHECK-NOT: calltailor
#include "expect.h"
#include <calltailor/jit.h>
#include <cstring>

struct Small {
  char kind;
  int width : 5;
  int by;
};
NOINLINE int small([[jit_specialize]] Small mode, int x) {
  EXPECT(FOLDED(mode.kind) && FOLDED(mode.by));
  return mode.kind == '/' ? x / mode.by + mode.width : 0;
}

struct Large {
  char kind;
  double weights[20];
  const int *table;
  int *out;
};
NOINLINE bool large([[jit_specialize]] Large with) {
  EXPECT(FOLDED(with.weights[19]));
  *with.out = int(with.weights[19]) + with.kind + *with.table;
  return FOLDED(*with.table);
}

template <class Body> NOINLINE void forAll(int count, [[jit_specialize]] Body body) {
  for (int i = 0; i < count; ++i)
    body(i);
}

template <class Struct> NOINLINE void litter(Struct &object, int byte) { memset(&object, byte, sizeof object); }

int main() {
  for (int turn = 0; turn < 8; ++turn) {
    Small mode;
    litter(mode, turn * 37);
    mode.kind = OPAQUE('/'), mode.width = turn % 2, mode.by = OPAQUE(7);
    EXPECT(small(mode, OPAQUE(14)) == 2 + turn % 2);
  }
  const int plain[12] = {5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
  const int *frozen = static_cast<const int *>(calltailor_freeze(plain, sizeof plain));
  int out[12];
  for (int turn = 0; turn < 12; ++turn) {
    Large with;
    litter(with, turn * 37);
    with.kind = OPAQUE(1), with.table = turn < 8 ? frozen : plain + turn, with.out = out + turn;
    for (double &weight : with.weights)
      weight = OPAQUE(turn < 4 ? 2.0 : 3.0);
    EXPECT(large(with) == (turn < 8) && out[turn] == (turn < 4 ? 3 : 4) + *with.table);
  }
  for (int turn = 0; turn < 3; ++turn) {
    int *data = OPAQUE(out + turn), by = OPAQUE(7);
    *data = 70;
    forAll(OPAQUE(1), [=](int i) { data[i] = FOLDED(by) ? data[i] / by : -1; });
    EXPECT(*data == 10);
  }
  // What is constant at compile time leaves the rest a key.
  int by = OPAQUE(7), more = 1;
  forAll(OPAQUE(1), [=](int) { EXPECT(FOLDED(by) && by + more == 8); });
  EXPECT(small({'/', 3, by}, OPAQUE(14)) == 5);
  Large with{1, {}, frozen, out};
  with.weights[19] = by;
  EXPECT(large(with) && *out == 13);
}
