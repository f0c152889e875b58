// Files share a copy only if no flag or macro gives its body, or a callee's, another meaning.
// RUN: %cxx -O2 -fwrapv -DPART=1 -c %s -o %t.1.o && %cxx -O2 -fwrapv -DPART=3 -c %s -o %t.3.o
// RUN: %cxx -O2 -DPART=2 -c %s -o %t.2.o && clang++ %t.1.o %t.2.o %t.3.o -o %t && %t
// RUN: %cxx -O2 -fwrapv -fno-exceptions -DPART=2 -c %s -o %t.2.o && clang++ %t.1.o %t.2.o %t.3.o -o %t && %t
// RUN: %cxx -O2 -fwrapv -DNDEBUG -DPART=2 -c %s -o %t.2.o && clang++ %t.1.o %t.2.o %t.3.o -o %t && %t
// RUN: %cxx -O2 -fwrapv -g -DPART=2 -c %s -o %t.2.o && clang++ %t.1.o %t.2.o %t.3.o -o %t && %t
// RUN: llvm-nm %t | grep -c 'grows.*tailored' | grep -x 1
#include "expect.h"

inline int cleanups, checks;
struct Guard {
  ~Guard() { ++cleanups; }
};
void fail();
inline bool exceeds(int x, int by) { return x + by > x; }
NOINLINE inline bool grows(int x, [[always_specialize]] int by) {
  Guard guard;
#ifndef NDEBUG
  ++checks;
#endif
  if (x == 0)
    fail();
  return exceeds(x, by);
}
bool own(int);
#if PART == 1
void fail() { throw 1; }
int main() {
  EXPECT(!grows(__INT_MAX__, OPAQUE(1)) && !own(__INT_MAX__));
  try {
    own(0);
  } catch (int) {
  }
  EXPECT(cleanups == 3 && checks == 3);
}
#elif PART == 2
bool other(int x) { return grows(x, 1); }
#else
bool own(int x) { return grows(x, 1); }
#endif
