// stb_sprintf: three log lines with literal formats.
#define STB_SPRINTF_IMPLEMENTATION
#include <stb/stb_sprintf.h>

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
    int n = stbsp_sprintf(line, "GET /%s status=%d bytes=%u\n", names[i & 3], 200 + i % 300, v >> 12);
    n += stbsp_sprintf(line + n, "%02d:%02d:%02d", i % 24, i % 60, v % 60);
    n += stbsp_sprintf(line + n, "id=%08x [%5d]", v, i);
#endif
    sum = mix_bytes(sum, line, n);
  }
  return sum;
}

int main(void) { return measure(work); }
