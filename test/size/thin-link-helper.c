// Under ThinLTO the formatter calls a helper in a third file. The caller's file imports the helper, or has an inline
// definition of its own, and either answers otherwise than the one that runs.
// DEFINE: %{build} = %cc -Os -ffunction-sections -flto=thin -c %s
// DEFINE: %{join} = %link -Os -flto=thin -Wl,--gc-sections -static-libgcc %t.library.o %t.helper.o %t.main.o -o %t
// RUN: %{build} -DLIBRARY -o %t.library.o && %{build} -DHELPER -o %t.helper.o
// RUN: %{build} -DKINDS='"ia"' -o %t.main.o && %{join} && %t
// RUN: %{build} -DKINDS='"ia"' -DINLINE -o %t.main.o && %{join} && %t
// A call that does not depend on the helper's answer still needs no floating point.
// RUN: %{build} -DKINDS='"ii"' -o %t.main.o && %{join} && %t && llvm-nm %t | not grep tf3
// The helper is inlined there, as it is without the plugin.
// RUN: llvm-nm %t | not grep is_slow
// The caller's file could fold this test with one rounding, where the formatter has two.
// RUN: %{build} -DLIBRARY -DROUNDS -o %t.library.o && %{build} -DKINDS='"ia"' -o %t.main.o && %{join} && %t
#include "expect.h"

#define TIMES4(x) x x x x

long sum([[always_specialize]] const char *kinds, const long *values);
int level(void);
double step(void);

#if defined(LIBRARY)
#ifdef ROUNDS
#define is_slow() (step() * 10.0 - 1.0 == 0)
#else
int is_slow(void);
#endif
volatile long zero, one = 1;

NOINLINE long sum(const char *kinds, const long *values) {
  long total = 0;
  for (; *kinds; ++kinds, ++values) {
    total += *kinds == 'a' && is_slow() ? (long)((__float128)*values / (__float128)one) : *values;
    TIMES4(TIMES4(TIMES4(TIMES4(total += zero;))))
  }
  return total;
}
#elif defined(HELPER)
int is_slow(void) {
  int asked = level();
  return !(__builtin_constant_p(asked) && asked == 0);
}
#elif defined(KINDS)
NOINLINE int level(void) { return 0; }
NOINLINE double step(void) { return 0.1; }
#ifdef INLINE
NOINLINE inline int is_slow(void) { return 0; }
int ask(void) { return is_slow(); }
#endif
int main(void) {
  const long values[] = {OPAQUE(1), OPAQUE(2)};
  EXPECT(sum(KINDS, values) == 3);
}
#endif
