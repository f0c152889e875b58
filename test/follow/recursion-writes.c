// A copy that calls itself does not take its object to be as it was on entry.
// RUN: %cc -O2 %s -o %t && %t | FileCheck %s --match-full-lines
// RUN: %cc -O2 -c %s -o %t.o %says "'run' has a loop evaluated"
// CHECK: 0
// CHECK-NEXT: 0
// CHECK-NEXT: b
// CHECK-NEXT: b
// CHECK-NEXT: b
#include "expect.h"
struct M {
  const char *fmt;
};
NOINLINE static void show([[always_specialize]] int ch) { printf("%c\n", ch); }
static void relay(struct M *m, [[always_specialize]] int k) { show(m->fmt[k]); }
NOINLINE static void rec(struct M *m, int n) {
  if (n == 0) {
    char b[40000];
    for (const char *p = m->fmt; *p; ++p)
      switch (*p) {
      case 'a':
        snprintf(b, 500, "%d", n);
        puts(b);
        break;
      case 'c': puts("c");
      }
    m->fmt = "bb";
    return;
  }
  rec(m, n - 1);
  relay(m, 0);
}
NOINLINE void run([[always_specialize]] const char *f, int n) {
  struct M m = {f};
  rec(&m, n);
}
int main(int c, char **) { run("aa", c + 2); }
