// A copy shares the program's static and thread-local variables, addresses and exceptions, with no -rdynamic.
// RUN: %cxx -O2 -fvisibility=hidden %s %jit -o %t && %t
#include "expect.h"
#include <calltailor/jit.h>

static int calls, cleanups;
static thread_local int perThread;
static void landmark() {}
struct Cleanup {
  ~Cleanup() { ++cleanups; }
};

NOINLINE static const char *find([[jit_specialize]] const char *text, char wanted, void (*callback)()) {
  Cleanup cleanup;
  calls += FOLDED(*text) && callback == landmark, ++perThread;
  for (; *text; ++text)
    if (*text == wanted)
      return text;
  throw wanted;
}
int main() {
  auto *frozen = static_cast<const char *>(calltailor_freeze(OPAQUE(&"abc"[0]), 4));
  EXPECT(find(frozen, OPAQUE('c'), OPAQUE(&landmark)) == frozen + 2);
  try {
    find(frozen, OPAQUE('z'), OPAQUE(&landmark));
    EXPECT(false);
  } catch (char missing) {
    EXPECT(missing == 'z');
  }
  EXPECT(calls == 2 && cleanups == 2 && perThread == 2);
}
