// A jump to a run-time target that is not taken leaves the cursor known, also where LLVM has made a select of it.
// RUN: %cc -O2 %s -o %t && %t
#include "expect.h"

static int interpreted;
const char *handler;

NOINLINE static int run([[always_specialize]] const char *code, const char *const *pending, int value) {
  for (;;) {
    char operation = *code++;
    interpreted += !FOLDED(operation);
    switch (operation) {
    case 'i': value += 1; break;
    case 'd': value *= 2; break;
    case 's': value *= value; break;
    case '?':
      if (*pending)
        code = *pending;
      break;
    default: return value;
    }
  }
}

int main(void) {
  EXPECT(run("id?sid", OPAQUE(&handler), OPAQUE(1)) == 34 && run("d?is?d", OPAQUE(&handler), OPAQUE(1)) == 18);
  EXPECT(interpreted == 0);
  handler = OPAQUE(&"ii"[0]);
  EXPECT(run("id?sid", OPAQUE(&handler), OPAQUE(1)) == 6);
}
