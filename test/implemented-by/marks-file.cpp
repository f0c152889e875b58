// Rules serve functions whether the file declares the implementation early, late or never.
// RUN: printf '[implemented_by]\nfun:slow::area=quick::area\nfun:cos=laterCos\nfun:memset=ownFill\nfun:exp=wrongType\n' > %t.marks
// RUN: %cxx -O2 -DOTHER -c %s -o %t.o && %cxx -O2 %arg-marks=%t.marks %s %t.o -o %t 2>&1 | FileCheck %s && %t
// CHECK: .marks:5: 'exp' of type '{{.*}}' is not served: no 'wrongType' has that type
// RUN: printf '[implemented_by]\nfun:sin\nfun:cos=a,b\n' > %t.marks
// RUN: not %cxx %arg-marks=%t.marks -c %s -o %t.o 2>&1 | grep -c "expected 'fun:FUNCTION=IMPLEMENTATION'" | grep -x 2
#include "expect.h"

extern volatile int fills;
#ifdef OTHER
volatile int fills;
namespace quick {
int area(int) { return 7; }
} // namespace quick
extern "C" void *ownFill(void *to, int value, size_t size) { return ++fills, __builtin_memset(to, value, size); }
#else
#include <math.h>
namespace slow {
int area(int side) { return side * side; }
} // namespace slow
void wrongType();
int main() {
  char page[4096] = {};
  EXPECT(slow::area(OPAQUE(3)) == 7 && cos(OPAQUE(0.0)) == 5 && OPAQUE(&page[0])[9] == 0 && fills == 1);
}
static double laterCos(double) { return 5; }
#endif
