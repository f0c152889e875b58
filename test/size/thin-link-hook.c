// A hook of another file hands a format back to the formatter. Only one of the two calling files has its body.
// RUN: %cc -Os -ffunction-sections -flto=thin -c %s -DLIBRARY -o %t.library.o
// RUN: %cc -Os -ffunction-sections -flto=thin -c %s -DHOOK -o %t.hook.o
// RUN: %cc -Os -ffunction-sections -flto=thin -c %s -o %t.main.o
// RUN: %link -Os -flto=thin -Wl,--gc-sections %t.library.o %t.hook.o %t.main.o -o %t && %t
// RUN: llvm-nm %t | grep sum.tailored.rare
#include "expect.h"

long sum([[always_specialize]] const char *kinds, const long *values);
long report([[always_specialize]] const char *kinds, [[always_specialize]] const char *more, const long *values);
long hook(const char *more, const long *values);
long first(const long *values);

#if defined(LIBRARY)
volatile long zero, two = 2;
#define TIMES4(x) x x x x

NOINLINE long sum(const char *kinds, const long *values) {
  long total = 0;
  for (; *kinds; ++kinds, ++values) {
    total += *kinds == 'q' ? (long)((__float128)*values / (__float128)two) : *values;
    TIMES4(TIMES4(TIMES4(TIMES4(total += zero;))))
  }
  return total;
}
NOINLINE long report(const char *kinds, const char *more, const long *values) {
  return sum(kinds, values) + hook(more, values);
}
#elif defined(HOOK)
// ThinLTO imports no function that names such a variable.
static volatile int calls __attribute__((section(".calls")));
NOINLINE long hook(const char *more, const long *values) { return ++calls, 100 + sum(more, values); }
NOINLINE long first(const long *values) { return report("i", "ii", values); }
#else
int main(void) {
  const long values[] = {OPAQUE(1), OPAQUE(8)};
  EXPECT(first(values) == 110 && report("i", "iq", values) == 106);
}
#endif
