// Rules reach members, templates and operators by their source names, from several files and from UTF-16.
// RUN: printf '[always_specialize]\nfun:image::Filter::*=n\n' | iconv -t UTF-16 > %t.wide
// RUN: printf '[always_specialize]\nfun:image::pick=mode(Fast, Mode::Exact)\nfun:image::apply=f(one)\n' > %t.lists
// RUN: %cxx -O2 %s -o %t %arg-marks=%t.wide %arg-marks=%t.lists && %t
// RUN: printf '[always_specialize]\nfun:image::pick=mode(Slow)\n' > %t.bad
// RUN: not %cxx -fsyntax-only %s %arg-marks=%t.bad 2>&1 | FileCheck %s
// RUN: not %cxx -fsyntax-only %s %arg-marks=/dev/zero 2>&1 | grep 'at most 8 MiB'
// CHECK: error: {{.*}}.bad:2: 'Slow' is no integer
#include "expect.h"

namespace image {
inline namespace v2 {
template <class T> struct Filter {
  int folded;
  NOINLINE Filter(T n) : folded(FOLDED(n)) {}
  NOINLINE int operator[](T n) { return FOLDED(n); }
};
} // namespace v2
enum class Mode { Fast, Exact, Other };
NOINLINE int pick(Mode mode) { return FOLDED(mode); }
static int one() { return 1; }
NOINLINE int apply(int (*f)()) {
  const int value = f();
  return FOLDED(value);
}
} // namespace image

int main() {
  using namespace image;
  Filter<int> a(1), b(2);
  EXPECT(a.folded && b.folded && a[3] && a[4]);
  EXPECT(pick(OPAQUE(Mode::Exact)) && !pick(OPAQUE(Mode::Other)) && apply(OPAQUE(&one)));
}
