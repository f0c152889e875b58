// A shared body keeps what its calls need although no copy would: a function that LLVM folds by its name, the way for
// data that a copy would have aligned, and the code for a caller that only the back end calls.
// RUN: for level in -Os -Oz; do %cc $level -w %s -o %t && %t || exit 1; done
// RUN: %cc -Os -Wno-everything -c %s -o %t.o %says "'run' is made smaller"
#include "expect.h"

static volatile unsigned long length, misjudged, divisions, port;

NOINLINE static unsigned long strlen(const char *text) {
  const char *end = text;
  while (*end)
    ++end;
  return end - text;
}

NOINLINE static void run([[always_specialize]] const char *at) {
  for (; *at; ++at)
    if (*at == 'l')
      length += strlen(at), printf("%lu\n", length);
    else if (*at == 'w' && ((unsigned long)at & 3) == 0)
      misjudged += OPAQUE((unsigned long)at) & 3, printf("aligned %lu\n", port);
    else if (*at == 'w')
      misjudged += !(OPAQUE((unsigned long)at) & 3), fprintf(stdout, "not aligned %lu\n", port);
    else if (*at == 'd')
      ++divisions, printf("dividing %lu\n", port);
    else if (*at == '*')
      port *= printf("[%lu]\n", port);
    else
      port -= printf("<%lu>\n", port);
}

typedef unsigned __int128 Wide;
static Wide divide(Wide number, Wide by) {
  run("d*");
  return (unsigned long)number / (unsigned long)by;
}
[[implemented_by(divide)]] Wide __udivti3(Wide, Wide);

int main(void) {
  run("w*l*"), run("w**l**"), run("wl**"), run("w*l***"), run("w*l*l*");
  EXPECT(length == 2 + 3 + 3 + 4 + 4 + 2 && misjudged == 0);
  EXPECT(OPAQUE((Wide)100) / OPAQUE((Wide)7) == 14 && divisions == 1);
}
