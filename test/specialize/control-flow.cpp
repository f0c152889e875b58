// setjmp, coroutines, naked functions and assembly labels keep their meaning, and each refusal says why.
// RUN: %cxx -O0 %s -o %t && %t
// RUN: %cxx -O2 %s -o %t -Rpass-missed=calltailor 2>&1 | FileCheck %s && %t
#include "expect.h"
#include <coroutine>
#include <csetjmp>

static std::jmp_buf landing;
NOINLINE static void leave() { std::longjmp(landing, 1); }
NOINLINE static int jumping([[always_specialize]] int n) {
  volatile int seen = n;
  if (setjmp(landing))
    return seen + n;
  seen = 100;
  leave();
  return -1;
}

static int yielded;
struct Task {
  struct promise_type {
    Task get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_value(int value) { yielded = value; }
    void unhandled_exception() {}
  };
};
NOINLINE static Task later([[always_specialize]] int n) { co_return n * 2; }
extern "C" __attribute__((naked)) int bare([[always_specialize]] int) { asm("lea 1(%rdi), %eax; ret"); }
NOINLINE int labelled([[always_specialize]] int n) {
  asm volatile("only_once: nop");
  return n;
}

int main() {
  EXPECT(jumping(1) == 101 && jumping(2) == 102);
  // CHECK-DAG: 'later(int)' not specialized: it is a coroutine
  later(21);
  // CHECK-DAG: 'bare' not specialized: it is naked
  // CHECK-DAG: 'labelled(int)' not specialized: its inline assembly defines a named label
  EXPECT(yielded == 42 && bare(4) == 5 && labelled(1) + labelled(2) == 3);
}
