// A rare call that gets an object's address does not cost the other path what it knows of the object.
// RUN: %cc -O2 %s -o %t && %t
#include "expect.h"

#define FOUR(step) step step step step
struct Stream {
  volatile int locked;
  int widths[2], written;
};
static void (*volatile lock)(struct Stream *);
static void widen(struct Stream *stream) { stream->widths[1] = 50; }

NOINLINE static int pad([[always_specialize]] int side, int locked) {
  struct Stream stream = {locked, {3, 4}, 1};
  if (stream.locked)
    lock(&stream);
  // LLVM would copy a shorter end by itself.
  FOUR(FOUR(stream.written += OPAQUE(0);))
  return FOLDED(stream.widths[side]) ? stream.widths[side] : -stream.widths[side];
}
int main(void) {
  lock = widen;
  EXPECT(pad(0, OPAQUE(0)) == 3 && pad(1, OPAQUE(1)) == -50);
}
