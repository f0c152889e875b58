// musl snprintf: three log lines with literal formats.
#include "src/stdio/vfprintf.c"
#undef MIN
#include "src/stdio/vsnprintf.c"
#include "src/stdio/snprintf.c"

#include "../libraries/driver.h"
#include "log-lines.h"

enum { REPEATS = 2000 };
static const char *names[] = {"index.html", "a", "images/logo.png", "api/v2/users"};

static uint64_t work(void) {
  uint64_t sum = 0;
  char line[600];
  for (int i = 0; i < REPEATS; ++i) {
    unsigned v = i * 2654435761u;
#ifdef BY_HAND
    int n = by_hand(line, names[i & 3], i, v);
#else
    int n = snprintf(line, 100, "GET /%s status=%d bytes=%u\n", names[i & 3], 200 + i % 300, v >> 12);
    n += snprintf(line + n, 100, "%02d:%02d:%02d", i % 24, i % 60, v % 60);
    n += snprintf(line + n, 100, "id=%08x [%5d]", v, i);
#endif
    sum = mix_bytes(sum, line, n);
  }
  return sum;
}

int main(void) { return measure(work); }
