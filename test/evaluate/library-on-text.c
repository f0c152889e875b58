// Scanning functions fold on constant text, except where the locale or errno could tell.
// RUN: %cc -O2 %s -o %t && %t
#include "expect.h"
#include <ctype.h>
#include <errno.h>
#include <string.h>

static int interpreted;

NOINLINE static long add([[always_specialize]] const char *at, long sum) {
  while (*at) {
    interpreted += !FOLDED(*at);
    char *end;
    if (isspace(*at))
      at += strspn(at, " \t");
    else if (isalpha(*at))
      sum *= strncmp(at, "twice", 5) == 0 ? 2 : 3, at += strcspn(at, " ");
    else
      sum += strtol(at, &end, 0), at = end;
  }
  return sum;
}
int main(void) {
  EXPECT(add("0x10 twice \t010 other 7", OPAQUE(1)) == 133 && add("1 2 twice", OPAQUE(0)) == 6);
  EXPECT(interpreted == 0);
  errno = 0;
  EXPECT(add("99999999999999999999", OPAQUE(0)) > 0 && errno == ERANGE);
}
