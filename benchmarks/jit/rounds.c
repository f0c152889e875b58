// Freezes, calls and releases, and prints the resident KiB after each tenth of the rounds.
#include <calltailor/jit.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static long product(CALLTAILOR_JIT_SPECIALIZE const int *factors, long x) {
  for (; *factors; ++factors)
    x = x * *factors + 1;
  return x;
}

int main(void) {
  for (int round = 1; round <= 10000; ++round) {
    const int *frozen = calltailor_freeze((int[]){round, 3, 0}, 3 * sizeof(int));
    if (product(frozen, round) != ((long)round * round + 1) * 3 + 1)
      return 1;
    calltailor_release(frozen);
    long pages = 0;
    FILE *sizes = round % 1000 == 0 ? fopen("/proc/self/statm", "r") : NULL;
    if (sizes && fscanf(sizes, "%*d %ld", &pages) == 1 && fclose(sizes) == 0)
      printf("%ld\n", pages * getpagesize() / 1024);
  }
}
