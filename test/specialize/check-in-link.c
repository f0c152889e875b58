// A link adds its checks to those that a file has.
// DEFINE: %{build} = %cc -O2 $LTO %arg-check -c %s -o %t.o && %cc -O2 $LTO %arg-check -DFAR -c %s -o %t.far.o
// RUN: LTO=-flto=thin; %{build} && %link -O2 %t.o %t.far.o -o %t && %t
// RUN: LTO=-flto; %{build} && %link -O2 %t.o %t.far.o -o %t && %t
// UNSUPPORTED: checked
#include "expect.h"

struct Line {
  int slope;
  long start;
};
int far([[always_specialize]] const struct Line *line, int x), kind(void);

#ifdef FAR
int kind(void) { return 5; }
NOINLINE int far([[always_specialize]] const struct Line *line, int x) { return line->slope * x + line->start; }
#else
NOINLINE static int near([[always_specialize]] const struct Line *line, int x) { return line->slope * x; }
int main(int count, char **) {
  struct Line own = {3, count}, other = {kind(), kind() + 1};
  EXPECT(near(&own, count) == 3 && far(&other, count) == 11);
}
#endif
