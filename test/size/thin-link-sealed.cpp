// Under ThinLTO these leave the floating-point part droppable: an inline or exported helper that reads the format,
// floating point that the target has, and a library call that becomes an intrinsic in the caller's file.
// DEFINE: %{build} = %cxx -Oz -ffunction-sections -flto=thin -c %s
// DEFINE: %{join} = %link -Os -flto=thin -Wl,--gc-sections -static-libgcc %t.library.o %t.main.o -o %t
// RUN: %{build} -DKINDS='"ii"' -o %t.main.o
// RUN: %{build} -DLINKAGE=static -o %t.library.o && %{join} && %t
// RUN: %{build} -DLINKAGE=inline -o %t.library.o && %{join} && %t && llvm-nm %t | not grep tf3
// RUN: %{build} -DLINKAGE= -fPIC -o %t.library.o && %{join} && %t && llvm-nm %t | not grep tf3
// RUN: %{build} -DKINDS='"id"' -o %t.main.o && %{join} && %t
// RUN: %{build} -DKINDS='"iq"' -o %t.main.o && %{join} && %t
#include "expect.h"
#include <string.h>

#define TIMES4(x) x x x x

long sum([[always_specialize]] const char *kinds, const long *values);
extern const char name[];
extern char title[64];

#ifdef LINKAGE
volatile long zero, one = 1;
char title[64];

LINKAGE char kindAt(const char *at) {
  if (*at == 'z')
    puts("z"), puts("y");
  return *at;
}

NOINLINE static long add(const char *kinds, const long *values) {
  long total = 0;
  for (; *kinds; ++kinds, ++values) {
    if (kindAt(kinds) == 'q')
      total += (long)((__float128)*values / (__float128)one);
    else if (kindAt(kinds) == 'd')
      total += (long)((double)*values / (double)one);
    else
      total += *values;
    TIMES4(TIMES4(TIMES4(TIMES4(total += zero;))))
    TIMES4(TIMES4(TIMES4(total += zero + zero;)))
  }
  return total;
}

long sum(const char *kinds, const long *values) {
  strcpy(title, name);
  return add(kinds, values);
}
#elif defined(KINDS)
const char name[] = "a program with a long name";

int main() {
  const long values[] = {OPAQUE(1), OPAQUE(2)};
  EXPECT(sum(KINDS, values) == 3 && strcmp(OPAQUE(&*title), name) == 0);
}
#endif
