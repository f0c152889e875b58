// A temporary's dynamic type and fields are constants, so its virtual calls become direct.
// RUN: %cxx -O2 %s -o %t && %t
#include "expect.h"

struct Curve {
  virtual int at(int x) const = 0;
};
struct Line : Curve {
  int slope;
  explicit Line(int slope) : slope(slope) {}
  int at(int x) const override { return FOLDED(slope) ? slope * x : -1; }
};
NOINLINE static int area([[always_specialize]] const Curve &curve, int width) {
  int sum = 0;
  for (int x = 0; x < width; ++x)
    sum += curve.at(x);
  return sum;
}
int main() { EXPECT(area(Line(2), OPAQUE(10)) == 90 && area(Line(3), OPAQUE(10)) == 135); }
