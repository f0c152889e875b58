// A pointer to the end of the marked data counts with it, also in a field beside an array that is written at run time.
// RUN: %cc -O2 %s -o %t && %t
#include "expect.h"

struct Matcher {
  const char *end;
  int count;
  long places[8];
};
static int interpreted;

NOINLINE static int match(struct Matcher *m, const char *text, [[always_specialize]] const char *at) {
  for (; at != m->end; ++at, ++text) {
    interpreted += !FOLDED(m->end - at);
    if (*at == '?')
      m->places[m->count++] = *text;
    else if (*at != *text)
      return 0;
  }
  return 1;
}
int main(void) {
  static const char first[] = "a?c?e", second[] = "?bx";
  struct Matcher m = {first + 4, OPAQUE(0)}, n = {second + 2, OPAQUE(0)};
  const char *text = OPAQUE((const char *)"abcd");
  EXPECT(match(&m, text, first) && m.places[1] == 'd' && match(&n, text, second) && n.count == 1);
  EXPECT(interpreted == 0);
}
