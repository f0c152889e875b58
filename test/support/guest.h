// A machine with guest calls and tagged values. One of the macros chooses where its cursor lives.
#pragma once
#include "expect.h"
#include <calltailor/jit.h>

enum { Add, Call, Native, Again, Return };
struct Thread {
  const int *functions[4], *returns[8], *pc;
  int depth, at, ats[8], isReal;
  long turns, first, interpreted, sum;
  double real;
  void (*native)(struct Thread *);
};

#if defined(IN_FIELD)
#define PC thread->pc
#else
#define PC pc
#endif
#if defined(BY_INDEX)
#define WORD(offset) PC[thread->at + (offset)]
#define MOVE(by) (thread->at += (by))
#define ENTER(code, place) (PC = (code), thread->at = (place))
#else
#define WORD(offset) PC[offset]
#define MOVE(by) (PC += (by))
#if defined(BY_OFFSET) // It is always 0.
#define ENTER(code, place) (PC = (code) + thread->at)
#else
#define ENTER(code, place) (PC = (code))
#endif
#endif

NOINLINE static void run([[jit_specialize]] struct Thread *thread) {
  const int *pc = NULL;
  for (ENTER(thread->functions[0], 0);;) {
    int operation = WORD(0), operand = WORD(1);
    MOVE(2);
    switch (operation) {
    case Add:
      if (thread->isReal) {
        thread->real += 1.0 / operand;
        thread->native(thread);
      } else {
        thread->sum += operand;
      }
      // A call may enter its copy only at the first jump.
      thread->interpreted += !FOLDED(operand) & (thread->turns != thread->first);
      break;
    case Call:
      thread->returns[thread->depth] = PC, thread->ats[thread->depth++] = thread->at;
      ENTER(thread->functions[operand], 0);
      break;
    case Native: thread->native(thread); break;
    case Again: MOVE(--thread->turns > 0 ? -operand : 0); break;
    default:
      if (!thread->depth)
        return;
      --thread->depth;
      ENTER(thread->returns[thread->depth], thread->ats[thread->depth]);
    }
  }
}

#define CODE(...)                                                                                                      \
  ({                                                                                                                   \
    int words[] = {__VA_ARGS__};                                                                                       \
    (const int *)calltailor_freeze(words, sizeof words);                                                               \
  })

static void runFor(struct Thread *thread, long turns) {
  thread->turns = thread->first = turns, thread->interpreted = thread->sum = thread->depth = 0;
  run(thread);
}

// Runs until no instruction is interpreted any more.
static void heat(struct Thread *thread) {
  for (int round = 0; round < 2000; ++round) {
    runFor(thread, 20000);
    if (thread->interpreted == 0)
      return;
    calltailor_jit_wait();
  }
  EXPECT(!"it is compiled");
}
