// A query returns one row for each call and resumes at the index that it saved. Every call runs compiled code.
// RUN: %cc -O2 %s %jit -o %t && %t
#include "expect.h"
#include <calltailor/jit.h>

enum { Set, Square, Row, Next, Halt };
struct Op {
  int code, operand;
};
struct Statement {
  int pc;
  long row, value;
};
static int interpreted;

NOINLINE static int step([[jit_specialize]] const struct Op *ops, struct Statement *s) {
  for (const struct Op *op = &ops[s->pc];; ++op) {
    interpreted += !FOLDED(op->code);
    switch (op->code) {
    case Set: s->row = op->operand; break;
    case Square: s->value = s->row * s->row; break;
    case Row: return s->pc = op - ops + 1, 1;
    case Next: op = --s->row ? &ops[op->operand - 1] : op; break;
    default: return s->pc = 0;
    }
  }
}
int main(void) {
  struct Op query[] = {{Set, 10}, {Square}, {Row}, {Next, 1}, {Halt}};
  const struct Op *frozen = calltailor_freeze(query, sizeof query);
  struct Statement *s = calloc(OPAQUE(1), sizeof *s);
  for (int round = 0; round < 2; ++round) {
    long sum = interpreted = 0;
    while (step(frozen, s))
      sum += s->value;
    EXPECT(sum == 385);
  }
  EXPECT(interpreted == 0);
}
