// Under ThinLTO, floating point that the target lacks is linked only if a call in some file may need it.
// DEFINE: %{build} = %cc -Os -g -ffunction-sections -flto=thin -c %s
// DEFINE: %{join} = %link -Os -flto=thin -Wl,--gc-sections -static-libgcc %t.library.o %t.main.o %t.second.o -o %t
// RUN: %{build} -DLIBRARY -o %t.library.o
// RUN: %{build} -DMAIN -o %t.main.o
// RUN: %{build} -DKINDS='"ii"' -DVALUES=1,2 -o %t.second.o
// RUN: %{join} && %t && llvm-nm %t | FileCheck %s --implicit-check-not=tf3 --implicit-check-not=sum.tailored.private
// Both files call one private entry.
// CHECK: sum.tailored.private
//
// RUN: %{build} -DKINDS='"iq"' -DVALUES=1,4.0 -o %t.second.o
// RUN: %{join} && %t && llvm-nm %t | grep __divtf3
// RUN: %{build} -DKINDS='OPAQUE(&*"iq")' -DVALUES=1,4.0 -o %t.second.o
// RUN: %{join} && %t && llvm-nm %t | grep __divtf3
// A link without the passes has all of it.
// RUN: clang -Os -flto=thin -fuse-ld=lld %t.library.o %t.main.o %t.second.o -o %t && %t
//
// The caller's file may know more than the body that runs, which must not decide about the part.
// RUN: %{build} -DLIBRARY -DASKS -o %t.library.o && %{build} -DKINDS='"ia"' -DVALUES=1,2 -o %t.second.o
// RUN: %{join} && %t
// A build that cannot be meant for --gc-sections gets no split, which would only add to it.
// RUN: %{build} -DLIBRARY -fno-function-sections -o %t.library.o && llvm-nm %t.library.o | not grep tailored
#include "expect.h"
#include <stdarg.h>

long sum([[always_specialize]] const char *kinds, ...);
long second(void);
int level(void);

#if defined(LIBRARY)
volatile long zero, two = 2;
#define TIMES4(x) x x x x

NOINLINE long sum_list(const char *kinds, va_list values) {
  long total = 0;
  for (; *kinds; ++kinds) {
#ifdef ASKS
    int asked = level();
    if (*kinds == 'a' && !(__builtin_constant_p(asked) && asked == 0))
      total += (long)((__float128)va_arg(values, int) / (__float128)(two - 1));
    else
#endif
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
NOINLINE int level(void) { return 0; }
NOINLINE long second(void) { return sum(KINDS, VALUES); }
#endif
