// A program overrides a function that its shared library exports and calls.
// RUN: for linkage in static ""; do \
// RUN:   %cc -Os -ffunction-sections -fPIC -shared -DLINKAGE=$linkage %s -o %t.so && \
// RUN:   %cc -Os %s %t.so -o %t && %t || exit 1; done
#include "expect.h"

#define TIMES4(x) x x x x

long entry(void);

#ifdef LINKAGE
static volatile long port, done;

int choose(const char *at) {
  if (*at == 'z') {
    TIMES4(TIMES4(TIMES4(port += printf("z");)))
  }
  return *at;
}

NOINLINE LINKAGE void run([[always_specialize]] const char *at) {
  for (; *at; ++at)
    if (choose(at) == 'q') {
      TIMES4(TIMES4(TIMES4(printf("slow %ld\n", port);)))
      ++done;
    } else {
      printf("%ld\n", port);
    }
  TIMES4(TIMES4(TIMES4(TIMES4(++port;))))
}

long entry(void) { return run("a*l*"), run("a**l**"), run("al**"), run("a*l***"), run("a*l*l*"), done; }
#else
int choose(const char *at) { return *at == 'a' ? 'q' : *at; }
int main(void) { EXPECT(entry() == 5); }
#endif
