// A machine's model is taken before LLVM lowers some intrinsics, so the run-time compiler must lower them.
// DEFINE: %{run} = %jit -o %t && env CALLTAILOR_JIT=log %t 2>&1 | FileCheck %s && env CALLTAILOR_JIT=eager,log %t 2>&1 | FileCheck %s
// RUN: %cxx -O2 -fenable-matrix %s %{run}
// RUN: %cxx -O2 -fenable-matrix -flto=thin -fuse-ld=lld %s %{run}
// CHECK: compiled in
// CHECK: right
#include "expect.h"
#include <calltailor/jit.h>
#include <coroutine>

// NOLINTBEGIN(readability-identifier-naming): the names are the language's.
struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void unhandled_exception() {}
  };
  std::coroutine_handle<> handle;
};
// NOLINTEND(readability-identifier-naming)

static Task count(long &resumed) {
  for (;; ++resumed)
    co_await std::suspend_always{};
}

using Matrix = int __attribute__((matrix_type(2, 2)));

enum { Again, Resume, Multiply, Stop };
struct Machine {
  const int *start;
  long turns;
  Task task;
  Matrix step, product;
};

NOINLINE void run(CALLTAILOR_JIT_SPECIALIZE Machine *machine) {
  for (const int *pc = machine->start;;)
    switch (*pc++) {
    case Again:
      if (--machine->turns == 0)
        return;
      pc += *pc;
      break;
    case Resume: machine->task.handle.resume(); break;
    case Multiply: machine->product = machine->product * machine->step; break;
    default: return;
    }
}

int main() {
  const int code[] = {Resume, Multiply, Again, -3};
  constexpr long turns = 1000000;
  long resumed = 1;
  Machine machine{static_cast<const int *>(calltailor_freeze(code, sizeof code)), turns, count(resumed)};
  machine.step[0][0] = machine.step[0][1] = machine.step[1][1] = machine.product[0][0] = 1;
  run(OPAQUE(&machine));
  calltailor_jit_wait();
  machine.turns = turns;
  run(OPAQUE(&machine));
  EXPECT(resumed == 2 * turns && machine.product[0][1] == 2 * turns);
  machine.task.handle.destroy();
  fputs("right\n", stderr);
}
