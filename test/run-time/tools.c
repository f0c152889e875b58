// gdb shows a copy by its name and line, and perf gets the name when asked for.
// RUN: %cc -O2 -g %s %jit -o %t
// RUN: gdb -batch -nx -ex run -ex backtrace --args %t stop 2>&1 | FileCheck %s --check-prefix=GDB
// RUN: map=$(env CALLTAILOR_JIT=perf,eager %t) && mv $map %t.map && FileCheck %s --check-prefix=PERF < %t.map
// RUN: test ! -e $(%t)
// PERF: {{^[0-9a-f]+ [0-9a-f]+}} hot.jit.1
#include "expect.h"
#include <unistd.h>

NOINLINE static int hot([[jit_specialize]] int count) {
  // GDB: #0 {{.*}}hot.jit{{.*}} at {{.*}}tools.c:[[@LINE+3]]
  // GDB: in main
  if (FOLDED(count) && count > 1)
    __builtin_trap();
  return getpid();
}
int main(int count, char **) { printf("/tmp/perf-%d.map\n", hot(count)); }
