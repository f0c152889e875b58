// A sanitizer reports in a copy what it reports in the general body, and a valid read of constant data still folds.
// RUN: %cc -O2 -g -fsanitize=address %s -o %t && %t valid
// RUN: not %t array 2>&1 | grep stack-buffer-overflow
// RUN: not %t fill 2>&1 | grep stack-buffer-overflow
// RUN: not %t data 2>&1 | grep global-buffer-overflow
// RUN: not %t text 2>&1 | grep global-buffer-overflow
// RUN: not %t length 2>&1 | grep global-buffer-overflow
// RUN: not %t before 2>&1 | grep 'stack-buffer-.*flow'
// RUN: not %t heap 2>&1 | grep heap-buffer-overflow
// RUN: not %t scope 2>&1 | grep stack-use-after-scope
// RUN: %cc -O0 -g -fsanitize=address %s -o %t && not %t data 2>&1 | grep global-buffer-overflow
// RUN: %cc -O2 -g -fsanitize=memory %s -o %t && %t valid && not %t unset 2>&1 | grep use-of-uninitialized-value
// RUN: not %t passed 2>&1 | grep use-of-uninitialized-value
// RUN: %cc -O2 -fsanitize=address -c %s -o %t.o %says "'count' has a loop evaluated"
#include "expect.h"
#include <stdarg.h>
#include <string.h>

static const int primes[] = {2, 3, 5};
static const char unended[] = {'a', '#', 'b'};

NOINLINE int store([[always_specialize]] int index, int x) {
  int local[4] = {x, x + 1, x + 2, x + 3};
  local[index] = 0;
  return local[index / 8];
}
NOINLINE int fill([[always_specialize]] size_t length, int x) {
  char local[8];
  memset(local, x, length);
  return local[length / 16] + local[length / 8];
}
NOINLINE static int known([[must_specialize]] int n) { return n; }
NOINLINE int at([[always_specialize]] const int *values, [[always_specialize]] int index) { return values[index]; }
NOINLINE static int knownAt([[always_specialize]] const int *values, [[always_specialize]] int index) {
  return known(values[index]);
}
NOINLINE int count([[always_specialize]] const char *text) {
  int found = 0;
  for (; *text; ++text)
    found += *text == '#' ? OPAQUE(1) : 0;
  return found;
}
NOINLINE int allocate([[always_specialize]] int index) {
  int *block = calloc(4, sizeof *block);
  block[index] = 1;
  const int first = block[index / 8];
  free(block);
  return first;
}
NOINLINE int pick([[always_specialize]] int written, [[always_specialize]] int read) {
  int local[4];
  local[written] = OPAQUE(1);
  return local[read] ? puts("set") : 0;
}
NOINLINE size_t length([[always_specialize]] const char *text) { return strlen(text); }
NOINLINE static int knownLength([[always_specialize]] const char *text) { return known(strlen(text)); }
int total;
NOINLINE void add([[always_specialize]] const char *kinds, ...) {
  va_list terms;
  va_start(terms, kinds);
  for (; *kinds; ++kinds)
    total += va_arg(terms, int);
  va_end(terms);
}

int main(int, char **words) {
  int local[] = {1, 2, OPAQUE(3)}, *dead;
  {
    int inner[] = {4, 5};
    dead = inner;
  }
  switch (words[1][0]) {
  case 'a': OPAQUE(store(4, OPAQUE(1))); break;
  case 'f': OPAQUE(fill(9, OPAQUE(1))); break;
  case 'd': OPAQUE(at(primes, 3)); break;
  case 't': OPAQUE(count(unended)); break;
  case 'b': OPAQUE(at(local, -1)); break;
  case 'h': OPAQUE(allocate(4)); break;
  case 's': OPAQUE(at(dead, 1)); break;
  case 'l': OPAQUE(length(unended)); break;
  case 'p': add("d", *(int *)OPAQUE(malloc(4))); break;
  case 'u': OPAQUE(pick(0, 1)); break;
  default:
    EXPECT(store(3, OPAQUE(7)) == 7 && count("#a#") == 2 && knownAt(primes, 2) + knownAt(local, 1) == 7);
    add("dd", knownLength("four"), OPAQUE(2));
    EXPECT(total == 6);
  }
}
