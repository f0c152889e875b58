// A function that does more with its table of labels than jump by it is not copied.
// RUN: %cc -O2 %s -o %t && %t | FileCheck %s --match-full-lines
// RUN: %cc -O2 -c %s -o %t.o %says "'run' not specialized: it takes the address of a label"
// CHECK: 3
#include "expect.h"
NOINLINE static int run([[always_specialize]] const unsigned char *p, int k) {
  static const void *const h[] = {&&stop, &&inc, &&dbl, &&inc};
  int t = 0;
  if (h[k] == h[k + 1])
    t = 1000;
  goto *h[*p++];
inc:
  t += 1;
  goto *h[*p++];
dbl:
  t *= 2;
  goto *h[*p++];
stop:
  return t;
}
static const unsigned char P[] = {1, 2, 3, 0};
int main(int c, char **) { printf("%d\n", run(P, c)); }
