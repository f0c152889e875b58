// stb_sprintf as a logger. formats.py writes its call sites to sites.h.
#define STB_SPRINTF_IMPLEMENTATION
#include <stb/stb_sprintf.h>

#include "libraries/driver.h"

static const char *names[] = {"index.html", "a", "images/logo.png", "api/v2/users"};
static char line[600];

#define SITE(number, ...)                                                                                              \
  static int site##number(unsigned v) { return stbsp_sprintf(line, __VA_ARGS__); }
#include "sites.h"

static unsigned order[CALLS];

static uint64_t work(void) {
  uint64_t sum = 0;
  for (unsigned call = 0; call < CALLS; ++call) {
    int length = sites[order[call]](call * 2654435761u);
    sum = mix(sum, length * 256 + line[length / 2]);
  }
  return sum;
}

int main(void) {
  for (unsigned call = 0; call < CALLS; ++call)
    order[call] = next_random() % (sizeof sites / sizeof *sites);
  return measure(work);
}
