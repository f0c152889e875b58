// These helpers call the implemented function, but its implementation does not reach them.
// RUN: %cc -O2 -c %s -o %t.o && %cc -O2 -DHELPERS -c %s -o %t.helpers.o && clang %t.o %t.helpers.o -lm -o %t && %t
#include "expect.h"

typedef double Two __attribute__((vector_size(16)));
double quickSin(double), lane(double), error(double);
Two quickSin2(Two);
[[implemented_by(quickSin, quickSin2)]] double sin(double);

#ifdef HELPERS
double lane(double x) { return sin(x); }
int main(void) { EXPECT(lane(OPAQUE(3.0)) == -1.5 && error(OPAQUE(3.0)) < -1.6); }
#else
double quickSin(double x) { return x - x * x * x / 6; }
Two quickSin2(Two x) { return (Two){lane(x[0]), lane(x[1])}; }
[[calls_original]] double error(double x) { return lane(x) - sin(x); }
#endif
