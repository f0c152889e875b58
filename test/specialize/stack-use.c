// Copies do not need more stack than their original: not for arrays, for inlined leaves or for arguments by value.
// RUN: %cc -O2 %s -o %t && ulimit -s 4096 && %t
// RUN: %cc -O0 %s -o %t && ulimit -s 4096 && %t
#include "expect.h"

static inline __attribute__((always_inline)) int touch(char *buffer) {
  buffer[0] = 1;
  __asm__ volatile("" : : "r"(buffer) : "memory");
  return buffer[0];
}
volatile int last;
// The array is gone before the recursive call.
NOINLINE static int scoped(int left, [[always_specialize]] int size) {
  int one;
  {
    char buffer[size];
    one = touch(buffer);
  }
  return left ? last = one + scoped(left - 1, size) : 0;
}
// No copy calls itself, so LLVM sees no recursion in them.
static int leaf(void) {
  char buffer[60000];
  return touch(buffer);
}
NOINLINE static int counted([[always_specialize]] int left) { return left ? last = leaf() + counted(left - 1) : 0; }
struct Large {
  int step;
  char bytes[50000];
};
NOINLINE static int passed([[always_specialize]] struct Large large, int left) {
  large.bytes[1] = large.step;
  touch(large.bytes);
  return left ? last = large.bytes[1] + passed(large, left - 1) : 0;
}
static void scratch(int size) {
  char buffer[size];
  last = touch(buffer);
}
NOINLINE void calling(int left, [[always_specialize]] int size, [[always_specialize]] void (*work)(int)) {
  work(size);
  if (left)
    calling(left - 1, size, work);
  ++last;
}
NOINLINE void listed(struct Large large, int left, [[always_specialize(0, 1)]] int odd) {
  touch(large.bytes);
  if (left)
    listed(large, left - 1, left & 1);
  last += odd;
}
int main(void) {
  calling(OPAQUE(200), 60000, scratch);
  EXPECT(scoped(OPAQUE(200), 60000) == 200 && counted(200) == 200);
  struct Large large = {2};
  EXPECT(passed(large, OPAQUE(60)) == 120);
  listed(large, OPAQUE(60), OPAQUE(0));
}
