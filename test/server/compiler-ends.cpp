// The compiler ends with its program, however that ends, and a child of the program cannot reach their channel.
// RUN: %{own} && %cxx -O2 %s %{with-own} -o %t && env CALLTAILOR_JIT=hot=1 %t
#include "compiler.h"
#include <csignal>
#include <sys/wait.h>

NOINLINE static bool isCopy([[jit_specialize]] long n) { return FOLDED(n); }
static bool getsCopy(long n) { return OPAQUE(isCopy(OPAQUE(n))), calltailor_jit_wait(), isCopy(OPAQUE(n)); }

template <class Work> static int inChild(Work work) {
  if (fork() == 0)
    work(), exit(0);
  int status = 0;
  EXPECT(wait(&status) > 0);
  return status;
}

int main() {
  for (const bool isBusy : {false, true})
    for (int way = 0; way < 3; ++way) {
      const int status = inChild([&] {
        EXPECT(getsCopy(1) && compilers().size() == 2);
        EXPECT(!isBusy || !isCopy(OPAQUE(2)));
        if (way == 1)
          raise(SIGKILL);
        if (way == 2)
          execlp("true", "true", nullptr);
      });
      EXPECT(status == (way == 1 ? SIGKILL : 0));
      await([] { return compilers().empty(); });
    }

  EXPECT(getsCopy(1) && channel() && !isCopy(OPAQUE(2)));
  EXPECT(inChild([] { EXPECT(!channel() && isCopy(OPAQUE(1)) && getsCopy(2) && getsCopy(3)); }) == 0);
  EXPECT(getsCopy(2));
  // Once the program may be in a sandbox, a child starts a compiler only when it says so.
  EXPECT(calltailor_jit_start("") == 0);
  EXPECT(inChild([] { EXPECT(!getsCopy(4) && calltailor_jit_start("") == 0 && getsCopy(4)); }) == 0);
}
