// The cursor and the stack are fields of a local machine, and each handler, found in a table, gets the machine's address.
// RUN: %cc -O2 %s -o %t && %t
#include "expect.h"

struct Machine {
  const signed char *next;
  int depth, done;
  long stack[8];
};
static int interpreted;

static void stop(struct Machine *m) { m->done = 1; }
static void push(struct Machine *m) { m->stack[m->depth++] = *m->next++; }
static void pick(struct Machine *m) {
  long value = m->stack[*m->next++];
  m->stack[m->depth++] = value;
}
static void addTo(struct Machine *m) {
  long value = m->stack[--m->depth];
  m->stack[*m->next++] += value;
}
static void jumpIf(struct Machine *m) {
  int by = *m->next++;
  if (m->stack[--m->depth])
    m->next += by;
}
enum { Stop, Push, Pick, AddTo, JumpIf };
static void (*const handlers[])(struct Machine *) = {stop, push, pick, addTo, jumpIf};

NOINLINE static long run([[always_specialize]] const signed char *program, long input) {
  struct Machine m = {program, 2, 0, {0, input}};
  while (!m.done) {
    int op = *m.next++;
    interpreted += !FOLDED(op);
    handlers[op](&m);
  }
  return m.stack[0];
}
static const signed char sum[] = {Pick, 1, AddTo, 0, Push, -1, AddTo, 1, Pick, 1, JumpIf, -12, Stop};
static const signed char thrice[] = {Push, 3, AddTo, 0, Push, -1, AddTo, 1, Pick, 1, JumpIf, -12, Stop};

int main(void) {
  EXPECT(run(sum, OPAQUE(100)) == 5050 && run(thrice, OPAQUE(100)) == 300);
  EXPECT(interpreted == 0);
}
