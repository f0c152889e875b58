// The words of calltailor_jit_start, which those of the environment override.
// RUN: %cc -O2 %s %jit -o %t
// RUN: %t "" | grep -x '0 0 0' && %t hot=50 | grep -x '0 0 1' && %t eager | grep -x '0 1 1' && %t eager,off | grep -x '0 0 0'
// RUN: env CALLTAILOR_JIT=off %t eager | grep -x '0 0 0' && env CALLTAILOR_JIT=hot=50 %t off | grep -x '0 0 1'
// RUN: for word in fast hot hot=0 hot=-1 hot=5x hot=99999999999 dump=; do %t $word | grep -x '1 0 0' || exit 1; done
// RUN: env CALLTAILOR_JIT=fast,eager %t "" 2>&1 | FileCheck %s
// CHECK: calltailor: CALLTAILOR_JIT has 'fast'; its words are
// CHECK: 0 1 1

// opt replays a request.
// RUN: rm -rf %t.d && %t eager,dump=%t.d && %opt -passes='default<O2>' -pass-remarks=calltailor -disable-output \
// RUN:   %t.d/count.jit.1.bc 2>&1 | FileCheck %s --check-prefix=REPLAY
// REPLAY: 'count{{.*}}' has a loop evaluated
#include "expect.h"
#include <calltailor/jit.h>

static bool isCopy;
NOINLINE static int count([[jit_specialize]] const char *letters, char letter) {
  int found = 0;
  for (isCopy = FOLDED(*letters); *letters; ++letters)
    found += *letters == letter;
  return found;
}

int main(int, char **arguments) {
  const char *letters = calltailor_freeze("aba", 4);
  printf("%d ", calltailor_jit_start(arguments[1]) != 0);
  EXPECT(count(letters, OPAQUE('a')) == 2);
  printf("%d ", isCopy);
  for (int call = 0; call < 200; ++call)
    EXPECT(count(letters, OPAQUE('b')) == 1);
  calltailor_jit_wait();
  EXPECT(count(letters, OPAQUE('c')) == 0);
  printf("%d\n", isCopy);
}
