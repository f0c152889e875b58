// The length of a part of a local buffer is known to be small, so that a test of it for overflow goes.
// RUN: %cc -O2 %s -o %t && %t
// RUN: %cc -O2 -S -emit-llvm %s -o - | FileCheck %s
// CHECK-NOT: call {{.*}}@abort
#include "expect.h"
#include <string.h>

NOINLINE static long put(char *out, [[always_specialize]] const char *format, unsigned long value) {
  char digits[24], *start = out;
  for (; *format; ++format) {
    char *end = digits + sizeof digits, *first = end;
    for (unsigned long left = value; left; left /= *format == 'o' ? 8 : 10)
      *--first = '0' + left % (*format == 'o' ? 8 : 10);
    if (end - first > 100)
      abort();
    out = (char *)memcpy(out, first, end - first) + (end - first);
  }
  return out - start;
}
int main(void) {
  char line[64] = "";
  EXPECT(put(line, "do", OPAQUE(64)) == 5 && !strcmp(line, "64100") && put(line, "ood", OPAQUE(0)) == 0);
}
