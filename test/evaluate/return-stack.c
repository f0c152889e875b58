// Return addresses on the machine's own stack stay constant, beside registers at run-time indices.
// RUN: %cc -O2 -g %s -o %t && %t
#include "expect.h"

enum { Stop, Call, Return, Bump };
static int interpreted;

NOINLINE static unsigned run([[always_specialize]] const unsigned char *code, unsigned x) {
  struct {
    int pc, depth, stack[4];
    unsigned char cells[8];
  } m = {};
  for (;;) {
    int op = code[m.pc++];
    interpreted += !FOLDED(op);
    switch (op) {
    case Call: m.stack[m.depth++] = m.pc + 1, m.pc = code[m.pc]; break;
    case Return: m.pc = m.stack[--m.depth]; break;
    case Bump: x += ++m.cells[x & 7]; break;
    default: return x;
    }
  }
}
static const unsigned char nested[] = {Call, 5, Call, 9, Stop, Bump, Call, 9, Return, Bump, Return};
static const unsigned char flat[] = {Call, 3, Stop, Bump, Return};

int main(void) {
  EXPECT(run(nested, OPAQUE(7u)) == 10 && run(flat, OPAQUE(7u)) == 8);
  EXPECT(interpreted == 0);
}
