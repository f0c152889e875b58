// A marked number may choose one of the source's own tables, and that loop is evaluated. The many tables of a formatter
// have nothing to do with its callback, so they use up no budget and get no verdict.
// RUN: printf '[always_specialize]\nfun:stbsp_vsprintfcb=callback\n' > %t.marks
// RUN: %cc -O2 %arg-marks=%t.marks %s -o %t %remarks --implicit-check-not='keeps a loop' && %t
// CHECK-DAG: 'stbsp_vsprintfcb' specialized: callback = null
// CHECK-DAG: 'apply' has a loop evaluated: which = 1
#define STB_SPRINTF_IMPLEMENTATION
#include "expect.h"
#include <stb/stb_sprintf.h>
#include <string.h>

static const char programs[][8] = {"+*+", "**-+*"};
NOINLINE static int apply([[always_specialize]] int which, int x) {
  for (const char *pc = programs[which]; *pc; ++pc)
    switch (*pc) {
    case '+': x += 3; break;
    case '-': x -= 5; break;
    default: x *= x;
    }
  return x;
}
int main(void) {
  char line[64];
  stbsp_sprintf(line, OPAQUE((const char *)"%d %.1f"), apply(1, OPAQUE(2)), 2.5);
  EXPECT(strcmp(line, "196 2.5") == 0);
}
