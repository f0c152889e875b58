// musl's fnmatch: two patterns on made-up file names.
#include "src/regex/fnmatch.c"

#include "../libraries/driver.h"

enum { NAMES = 4000 };
static char names[NAMES][40];

static uint64_t work(void) {
  uint64_t sum = 0;
  for (int at = 0; at < NAMES; ++at)
    sum = mix(sum, fnmatch("*.[ch]", names[at], 0) + 2 * fnmatch("test_*_[0-9]?.log", names[at], 0));
  return sum;
}

int main(void) {
  static const char *const stems[] = {"main", "test_parser", "README", "test_io"}, *const ends[] = {"c", "h", "log",
                                                                                                    "md"};
  for (int at = 0; at < NAMES; ++at) {
    unsigned choice = next_random();
    sprintf(names[at], "%s_%u.%s", stems[choice & 3], choice / 16 % 150, ends[choice / 4 & 3]);
  }
  return measure(work);
}
