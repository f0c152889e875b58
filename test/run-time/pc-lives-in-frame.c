// The pc is a field of a frame that the caller owns. The handlers store bytes that might, but do not, overlap it.
// The frozen program becomes straight code.
// RUN: %cc -O2 %s %jit -o %t && %t
#include "expect.h"
#include <calltailor/jit.h>

struct Frame {
  const char *pc;
  char *out;
  int turns;
};
static int interpreted;

NOINLINE static void run([[jit_specialize]] const char *program, struct Frame *frame) {
  for (frame->pc = program;;) {
    interpreted += !FOLDED(*frame->pc);
    switch (*frame->pc) {
    case 'p': *frame->out++ = frame->pc[1], frame->pc += 2; break;
    case 'n': *frame->out++ = '0' + frame->turns, frame->pc += 1; break;
    case 'l': frame->pc = --frame->turns ? program : frame->pc + 1; break;
    default: *frame->out = 0; return;
    }
  }
}
int main(void) {
  const char *frozen = calltailor_freeze("p<np>l.", 8);
  char text[16];
  for (int round = 0; round < 2; ++round) {
    struct Frame frame = {.out = text, .turns = 3};
    interpreted = 0;
    run(frozen, OPAQUE(&frame));
    EXPECT(!__builtin_strcmp(text, "<3><2><1>"));
  }
  EXPECT(interpreted == 0);
}
