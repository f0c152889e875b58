// An allocator in the same file may keep a header before each block, and other code may read it.
// RUN: %cc -O2 %s -o %t && %t
#include "expect.h"
#include <calltailor/attributes.h>

static void *withSize(size_t size) {
  size_t *block = malloc(size + 2 * sizeof *block);
  block[0] = size;
  return block + 2;
}
static void release(void *block) { free((size_t *)block - 2); }
CALLTAILOR_IMPLEMENT_LIBC(void *, malloc, (size_t), withSize);
CALLTAILOR_IMPLEMENT_LIBC(void, free, (void *), release);

int main(void) {
  size_t *block = malloc(24);
  EXPECT(block[-2] == 24);
  free(block);
}
