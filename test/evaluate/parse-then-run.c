// The format is parsed into a local array, and a counted loop then acts on the entries, as in curl's and gnulib's printf.
// What the first loop has stored is constant data for the second.
// RUN: %cc -O2 %s -o %t && %t
#include "expect.h"

static int interpreted;

NOINLINE static int apply([[always_specialize]] const char *text, int x) {
  struct {
    char op;
    int column;
  } steps[128];
  int count = 0;
  for (const char *at = text; *at; ++at)
    if (*at != ' ') {
      steps[count].op = *at;
      steps[count++].column = at - text;
    }
  for (int i = 0; i < count; ++i) {
    interpreted += !FOLDED(steps[i].op);
    switch (steps[i].op) {
    case '+': x += 1; break;
    case '*': x *= 3; break;
    case '/': x /= 2; break;
    }
    if (x > 1000)
      printf("too large at column %d\n", steps[i].column);
  }
  return x;
}

int main(void) {
  EXPECT(apply("+ * + / * + + / * * + /", OPAQUE(1)) == 23 && apply("* * + / + + * / + * /", OPAQUE(1)) == 16);
  EXPECT(interpreted == 0);
}
