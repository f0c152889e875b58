// An exception and a longjmp leave a copy, and another rounding mode holds within one. The state is a variable, whose
// address is no reason for a copy at compile time.
// RUN: %cxx -O2 -w %s %jit -o %t && %t
#include "guest.h"

#include <cfenv>
#include <csetjmp>

static int way;
static std::jmp_buf target;
static void leave(Thread *thread) {
  if (way == 1 && thread->turns == 7)
    throw thread->interpreted;
  if (way == 2 && thread->turns == 7)
    std::longjmp(target, 1);
  if (way == 3)
    thread->real = thread->turns > 1 ? 0 : thread->real, std::fesetround(thread->turns == 2 ? FE_UPWARD : FE_TONEAREST);
}

int main() {
  static Thread thread = {{CODE(Call, 1, Again, 4, Return, 0), CODE(Add, 3, Return, 0)}};
  thread.native = leave, thread.isReal = 1;
  heat(&thread);
  way = 1;
  try {
    runFor(&thread, 10);
    EXPECT(false);
  } catch (long interpreted) {
    EXPECT(interpreted == 0 && thread.turns == 7);
  }
  way = 2;
  if (!setjmp(target))
    runFor(&thread, 10);
  EXPECT(thread.interpreted == 0 && thread.turns == 7);

  way = 3;
  runFor(&thread, 5);
  EXPECT(thread.interpreted == 0 && thread.real == 0x1.5555555555556p-2);

  way = 0, thread.real = 0;
  std::fesetround(FE_UPWARD);
  runFor(&thread, 2);
  EXPECT(thread.interpreted == 0 && thread.real == 0x1.5555555555556p-1);
}
