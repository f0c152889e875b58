// operator new may keep state, std::abs is served, and an exception passes through an implemented _Unwind_Resume.
// RUN: %cxx -O2 -DOTHER -c %s -o %t.o && %cxx -O2 %s %t.o -o %t && %t
// A rule that cannot be served leaves the program as it was.
// RUN: printf '[implemented_by]\nfun:bzero=ownAbs\n' > %t.marks && %cxx -O2 -w %arg-marks=%t.marks %s %t.o -o %t && %t
#include "expect.h"
#include <calltailor/attributes.h>
#include <cstdlib>
#include <unwind.h>

extern int resumed;
void ownResume(_Unwind_Exception *);
#ifdef OTHER
int resumed;
void ownResume(_Unwind_Exception *thrown) { ++resumed, _Unwind_Resume(thrown); }
#else
static int allocations;
static void *ownNew(size_t size) { return ++allocations, malloc(size); }
static long ownAbs(long) { return 42; }
[[implemented_by(ownNew)]] void *operator new(size_t);
CALLTAILOR_IMPLEMENT_LIBC(long, labs, (long), ownAbs);
CALLTAILOR_IMPLEMENT_LIBC(void, _Unwind_Resume, (_Unwind_Exception *), ownResume);

int *kept;
NOINLINE static void fail() {
  struct Guard {
    ~Guard() { __builtin_bzero(kept, OPAQUE(sizeof *kept)); }
  } guard;
  throw 1;
}
int main() {
  allocations = 0;
  kept = new int(5);
  EXPECT(allocations == 1 && std::abs(OPAQUE(-3L)) == 42);
  try {
    fail();
  } catch (int) {
    EXPECT(resumed == 1 && *kept == 0);
  }
}
#endif
