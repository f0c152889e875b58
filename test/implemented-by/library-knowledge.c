// What the optimizer knows of a library function neither takes a call to another one, nor hides an allocator's state.
// RUN: %cc -O2 %s -o %t && %t
// RUN: %cc -O0 %s -o %t && %t
#include "expect.h"
#include <calltailor/attributes.h>
#include <string.h>

static _Alignas(16) char arena[1024];
static size_t used;
static int comparisons, magnitudes;
static volatile int searches;
static void *bump(size_t size) { return used += size, arena + used - size; }
static int ownCompare(const char *a, const char *b) { return ++comparisons, strcmp(a, b); }
static char *ownFind(const char *text, int wanted) { return ++searches, strchr(text, wanted); }
static int ownAbs(int x) { return ++magnitudes, x < 0 ? -x : x; }
CALLTAILOR_IMPLEMENT_LIBC(void *, malloc, (size_t), bump);
CALLTAILOR_IMPLEMENT_LIBC(int, strcmp, (const char *, const char *), ownCompare);
CALLTAILOR_IMPLEMENT_LIBC(char *, strchr, (const char *, int), ownFind);
CALLTAILOR_IMPLEMENT_LIBC(int, abs, (int), ownAbs);

NOINLINE static char *zeroed(size_t size) { return memset(malloc(size), 0, size); }
int main(void) {
  used = 0;
  EXPECT(OPAQUE(zeroed(512)) == arena && used == 512);
  used = 0;
  EXPECT(OPAQUE(malloc(16)) == arena && used == 16);
  char word[16] = {OPAQUE('a')};
  EXPECT(strcmp(word, "ab") < 0 && comparisons == 1);
  EXPECT(*OPAQUE(strchr("text", OPAQUE('x'))) == 'x' && searches == 1);
  EXPECT(abs(OPAQUE(-3)) == 3 && magnitudes == 1);
}
