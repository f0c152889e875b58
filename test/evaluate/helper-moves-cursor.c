// A helper that is given the cursor's address and advances it is run at compile time with the loop.
// RUN: %cc -O2 %s -o %t && %t
#include "expect.h"

static int interpreted;
static volatile int complaints;

#define TIMES4(x) x x x x
// Reads a letter and a count. The complaints only make it as large as a real one.
static int nextItem(const char **cursor, int *count) {
  int letter = *(*cursor)++;
  for (*count = 0; **cursor >= '0' && **cursor <= '9'; ++*cursor)
    *count = *count * 10 + **cursor - '0';
  if (letter < 'a') {
    TIMES4(TIMES4(TIMES4(complaints += letter;)))
  }
  return letter;
}
int itemsIn(const char *layout) { // A second caller.
  int items = 0;
  for (int count; *layout; ++items)
    nextItem(&layout, &count);
  return items;
}

NOINLINE static unsigned apply([[always_specialize]] const char *layout, unsigned value) {
  while (*layout) {
    int count, letter = nextItem(&layout, &count);
    interpreted += !FOLDED(count);
    switch (letter) {
    case 'a': value += count; break;
    case 'm': value *= count; break;
    case 'r': value %= count; break;
    }
  }
  return value;
}

int main(void) {
  EXPECT(apply("a12m3r100", OPAQUE(30u)) == 26 && apply("m10a7r16a1", OPAQUE(3u)) == 6);
  EXPECT(interpreted == 0);
}
