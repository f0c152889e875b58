// Code goes without a second body of a large inline function, if that function has no say in it.
// RUN: %cxx -Os -c %s -o %t.o %says "is made smaller"
// RUN: llvm-nm %t.o | FileCheck %s --implicit-check-not=__internal --implicit-check-not=abort
// RUN: %cxx %t.o -o %t && %t
// CHECK: W _Z4emitPKc
#include "expect.h"

#define TIMES4(x) x x x x

volatile long port;

inline int emit(const char *at) {
  if (*at == 'x' || port == 7) {
    TIMES4(TIMES4(TIMES4(port = port + printf("z%ld", port);)))
  }
  return *at;
}

NOINLINE static void run([[always_specialize]] const char *at) {
  for (; *at; ++at) {
    int letter = emit(at);
    if (*at == 'q')
      abort();
    TIMES4(printf("%d %ld\n", letter, port);)
  }
}

int main() {
  run("axl*"), run("a*xl**"), run("alx*"), run("a*l*x*"), run("a*lxl*");
  EXPECT(emit(OPAQUE(&*"a")) + emit(OPAQUE(&*"b")) == 'a' + 'b');
}
