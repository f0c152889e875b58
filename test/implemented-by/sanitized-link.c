// A sanitizer runs before the link that serves the back end's calls.
// RUN: %cc -O2 -flto -fsanitize=address -c %s -o %t.o && %link -O2 -fsanitize=address %t.o -o %t && %t
// RUN: %cc -O2 -flto=thin -fsanitize=address -c %s -o %t.o && %link -O2 -fsanitize=address %t.o -o %t && %t
#include "expect.h"

static volatile int copies;
void *ownCopy(void *to, const void *from, size_t size) {
  for (++copies; size--;)
    ((volatile char *)to)[size] = ((const char *)from)[size];
  return to;
}
[[implemented_by(ownCopy)]] void *memcpy(void *, const void *, size_t);

struct Page {
  char bytes[4096];
} page = {{1, 2}}, other;
NOINLINE int second(struct Page own) { return ((volatile char *)own.bytes)[1]; }
int main(void) {
  memcpy(&other, &page, OPAQUE(2));
  EXPECT(second(other) == 2 && copies > 0);
}
