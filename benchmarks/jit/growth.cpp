// Prints the KiB and the mappings that 100,000 frozen objects of 32 bytes add, and the same number of mappings once
// every other is released. Then the microseconds of a throw, before and after 1,000 copies are made.
#include "../libraries/driver.h"

#include <algorithm>
#include <calltailor/jit.h>
#include <fstream>
#include <iterator>
#include <unistd.h>
#include <vector>

static long residentKiB() {
  long pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * getpagesize() / 1024;
}
static long mappings() {
  std::ifstream maps("/proc/self/maps");
  return std::count(std::istreambuf_iterator<char>(maps), {}, '\n');
}

__attribute__((noinline)) static int isCopy(CALLTAILOR_JIT_SPECIALIZE int n) { return __builtin_constant_p(n); }
__attribute__((noinline)) static void fail(int n) { throw n; }
static double throwTime() {
  double best = 1e9;
  for (int round = 0; round < 20; ++round) {
    const double start = seconds_now();
    for (int turn = 0; turn < 2000; ++turn)
      try {
        fail(turn);
      } catch (int n) {
        opaque(n);
      }
    best = std::min(best, (seconds_now() - start) / 2000 * 1e6);
  }
  return best;
}

int main() {
  std::vector<const void *> objects(100000);
  const long size = residentKiB(), count = mappings();
  for (const void *&object : objects)
    object = calltailor_freeze("thirty-one letters and one zero", 32);
  printf("%ld %ld ", residentKiB() - size, mappings() - count);
  for (size_t index = 0; index < objects.size(); index += 2)
    calltailor_release(objects[index]);
  printf("%ld %f ", mappings() - count, throwTime());
  for (int n = 0; n < 1000; ++n)
    if (!isCopy(opaque(n)))
      return 1;
  printf("%f\n", throwTime());
}
