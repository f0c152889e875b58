// A library with an unwinder of its own (-static-libgcc) may be closed. Releasing its data afterwards must not crash.
// UNSUPPORTED: unmarked
// RUN: %cxx -O2 -fPIC -shared -static-libgcc -DLIBRARY %s %jit -o %t.so
// RUN: %cxx -O2 %s %jit -o %t && env CALLTAILOR_JIT=off %t %t.so && %t %t.so
#include "expect.h"
#include <calltailor/jit.h>
#include <dlfcn.h>

#ifdef LIBRARY
extern "C" int sum([[jit_specialize]] const char *digits, void (*each)()) {
  struct Guard {
    void (*each)();
    ~Guard() { each(); }
  } guard{each};
  int total = 0;
  for (; *digits; ++digits)
    each(), total += *digits - '0';
  return total;
}
#else
int main(int, char **arguments) {
  auto *digits = static_cast<const char *>(calltailor_freeze("123", 4));
  void *library = dlopen(arguments[1], RTLD_NOW);
  EXPECT(library);
  auto *sum = reinterpret_cast<int (*)(const char *, void (*)())>(dlsym(library, "sum"));
  EXPECT(sum(digits, [] {}) == 6);
  dlclose(library);
  calltailor_release(digits);
}
#endif
