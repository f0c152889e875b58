// The threads of a region do not each take a shared object to be as it was before the region.
// RUN: %cc -O2 -fopenmp -c %s -o %t.o && clang %t.o -l:libomp.so.5 -o %t && %t | FileCheck %s --match-full-lines
// RUN: %cc -O2 -fopenmp -c %s -o %t.o %says "'run' specialized"
// CHECK: 111
#include "expect.h"
struct M {
  const char *pc;
  int sum;
};
NOINLINE int run([[always_specialize]] const char *prog, int x) {
  struct M m = {prog, 0};
#pragma omp parallel num_threads(3)
  {
#pragma omp critical
    {
      switch (*m.pc++) {
      case 'a': m.sum += 1; break;
      case 'b': m.sum += 10 * x; break;
      case 'c': m.sum += 100; break;
      default: m.sum = -1;
      }
    }
  }
  return m.sum;
}
int main(int c, char **) { printf("%d\n", run("abc", c)); }
