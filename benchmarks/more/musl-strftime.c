// musl's strftime: two time stamps.
#include "src/time/strftime.c"

#include "../libraries/driver.h"

static uint64_t work(void) {
  uint64_t sum = 0;
  for (int i = 0; i < 1000; ++i) {
    struct tm at = {i % 60, i / 7 % 60, i % 24, 1 + i % 28, i % 12, 100 + i % 40, opaque(i) % 7};
    char line[100];
    sum = mix_bytes(sum, line, strftime(line, sizeof line, "%Y-%m-%d %H:%M:%S", &at));
    sum = mix_bytes(sum, line, strftime(line, sizeof line, "%a, %d %b %Y", &at));
  }
  return sum;
}

int main(void) { return measure(work); }
