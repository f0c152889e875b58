// A copy must not find a label of a discarded function by reading a table, or in a field of an object.
// RUN: %cxx -O2 -c %s -o %t.a.o && %cxx -O2 -c -DOTHER %s -o %t.b.o
// RUN: clang++ %t.a.o %t.b.o -o %t && %t
// RUN: %cxx -O2 -c %s -o %t.o %says "'traceEntry(Entry const*)' not specialized"
#include "expect.h"

inline void *volatile lastPlace;
NOINLINE static void trace([[always_specialize]] void *const *places) { lastPlace = places[1]; }
struct Entry {
  void *place;
  int code;
};
NOINLINE inline void traceEntry([[always_specialize]] const Entry *entries) { lastPlace = entries[1].place; }
NOINLINE inline void step() {
first:
  static void *const table[] = {&&first, &&second};
  trace(table);
#define PAIR {&&first, __COUNTER__}, {&&second, __COUNTER__}
#define ROW PAIR, PAIR, PAIR, PAIR
  static const Entry entries[] = {ROW, ROW, ROW, ROW, ROW, ROW, ROW, ROW, ROW};
  traceEntry(entries);
second:
  void *local[2];
  local[1] = &&second;
  trace(local);
}
#ifdef OTHER
void other() { step(); }
#else
void other();
int main() {
  step();
  other();
  EXPECT(lastPlace != nullptr);
}
#endif
