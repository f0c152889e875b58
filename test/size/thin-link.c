// Under ThinLTO, floating point that the target lacks is linked only if a call in some file may need it.
// DEFINE: %{build} = %cc -Os -g -flto=thin -c %s
// DEFINE: %{join} = %link -Os -flto=thin -Wl,--gc-sections -static-libgcc %t.library.o %t.main.o %t.second.o -o %t
// RUN: %{build} -DLIBRARY -o %t.library.o
// RUN: %{build} -DMAIN -o %t.main.o
// RUN: %{build} -DKINDS='"ii"' -DVALUES=1,2 -o %t.second.o
// RUN: %{join} && %t && llvm-nm %t | FileCheck %s --implicit-check-not=tf3 --implicit-check-not=sum.tailored
// Both files call the entry that the library has made, and bring none of their own. A link without --gc-sections would keep each.
// CHECK: sum.tailored.lean
//
// RUN: %{build} -DKINDS='"iq"' -DVALUES=1,4.0 -o %t.second.o
// RUN: %{join} && %t && llvm-nm %t | grep __divtf3
// RUN: %{build} -DKINDS='OPAQUE(&*"iq")' -DVALUES=1,4.0 -o %t.second.o
// RUN: %{join} && %t && llvm-nm %t | grep __divtf3
// A link without the passes has all of it.
// RUN: clang -Os -flto=thin -fuse-ld=lld %t.library.o %t.main.o %t.second.o -o %t && %t
#include "expect.h"
#include <stdarg.h>

long sum([[always_specialize]] const char *kinds, ...);
long second(void);

#if defined(LIBRARY)
volatile long zero, two = 2;
#define TIMES4(x) x x x x

NOINLINE long sum_list(const char *kinds, va_list values) {
  long total = 0;
  for (; *kinds; ++kinds) {
    if (*kinds == 'q')
      total += (long)((__float128)va_arg(values, double) / (__float128)two);
    else
      total += va_arg(values, int);
    TIMES4(TIMES4(TIMES4(TIMES4(total += zero;))))
  }
  return total;
}

long sum(const char *kinds, ...) {
  va_list values;
  va_start(values, kinds);
  long total = sum_list(kinds, values);
  va_end(values);
  return total;
}
#elif defined(MAIN)
int main(void) { EXPECT(sum("iii", OPAQUE(1), 2, 3) == 6 && second() == 3); }
#elif defined(KINDS)
NOINLINE long second(void) { return sum(KINDS, VALUES); }
#endif
