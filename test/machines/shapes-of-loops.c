// Each of these loops is a machine that gets a copy, and gives its sum.
// DEFINE: %{with} = %cc -O2 %s %jit -o %t
// DEFINE: %{run} = env CALLTAILOR_JIT=log %t 2>&1 | grep 'paths that it has run compiled in'
// LLVM hoists the only reload out of the loop.
// RUN: %{with} && %{run} && %t
// Two stations lie before one instruction.
// RUN: %{with} -DHANDLER && %{run} && %t
// The function never returns.
// RUN: %{with} -DEXITS && %{run} && %t
// RUN: %{with} -DATTRIBUTE=gnu::no_caller_saved_registers -DEXITS && %{run} && %t
// No value can travel in a vector register.
// RUN: %{with} -mno-sse2 -mno-sse && %{run} && %t
#include "expect.h"
#include <calltailor/jit.h>
#include <stdlib.h>

#ifndef ATTRIBUTE
#define ATTRIBUTE
#endif

enum { Add, Again, Try, Throw, Stop };
struct Machine {
  const int *start;
  long turns;
};

[[ATTRIBUTE]] NOINLINE long run(CALLTAILOR_JIT_SPECIALIZE struct Machine *machine) {
  const int *pc = machine->start;
  [[maybe_unused]] const int *handler = pc;
  for (long sum = 0;;)
    switch (*pc++) {
    case Add: sum += *pc++; break;
    case Again:
      if (--machine->turns)
        pc = machine->start;
      break;
#ifdef HANDLER
    case Try: handler = pc + pc[0], pc += pc[1]; break;
    case Throw: pc = handler; break;
#else
    case Try: sum ^= *pc++; break;
#endif
    default:
#ifdef EXITS
      calltailor_jit_wait();
      exit(sum != 9000000);
#else
      return sum;
#endif
    }
}

int main(void) {
#ifdef HANDLER
  int code[] = {Try, 6, 2, Add, 1, Throw, Stop, Add, 2, Again, Stop};
#else
  int code[] = {Add, 1, Add, 2, Again, Stop};
#endif
  for (int round = 0; round < 2; ++round) {
    struct Machine machine = {calltailor_freeze(code, sizeof code), 3000000};
    EXPECT(run(&machine) == 9000000);
    calltailor_jit_wait();
  }
}
