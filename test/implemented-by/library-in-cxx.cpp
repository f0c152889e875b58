// One macro redeclares a C function in C++, and std:: calls follow. Without the plugin it compiles too.
// RUN: %cxx -O2 -Wall -Wextra -pedantic -Wno-gnu -Werror %s -o %t && %t
// RUN: %cxx -O0 -fno-math-errno %s -o %t && %t
// RUN: g++ %include -Wall -Wextra -Werror -fsyntax-only %s
// RUN: not g++ %include -DCALLTAILOR_REQUIRE_PLUGIN -fsyntax-only %s 2>&1 | grep 'needs the calltailor plugin'
#include "expect.h"
#include <calltailor/attributes.h>
#include <cmath>

namespace fast {
inline double sine(double) { return 1; }
inline float sine(float) { return 2; }
inline double split(double, double *whole) { return *whole = 3; }
} // namespace fast
CALLTAILOR_IMPLEMENT_LIBC(double, sin, (double), fast::sine);
CALLTAILOR_IMPLEMENT_LIBC(float, sinf, (float), fast::sine);
CALLTAILOR_IMPLEMENT_LIBC(double, modf, (double, double *), fast::split);

int main() {
  double whole = 0;
  EXPECT(std::sin(OPAQUE(0.5)) == 1 && std::sin(OPAQUE(0.5f)) == 2);
  EXPECT(std::modf(OPAQUE(0.5), &whole) == 3 && whole == 3);
}
