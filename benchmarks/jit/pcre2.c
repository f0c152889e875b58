// PCRE2's interpreter, unedited, on log lines and four patterns that a user might type. With -DOWN_JIT its own JIT runs.
#include "pcre2_match.c"

#include "../libraries/driver.h"

#include <calltailor/jit.h>

#ifndef LINES
#define LINES 400
#endif
enum { PATTERNS = 4 };
static const char *const patterns[PATTERNS] = {"(\\w+)@(\\w+)\\.(com|org|net)",
                                               "\\b(\\d{1,3})\\.(\\d{1,3})\\.(\\d{1,3})\\.(\\d{1,3})\\b",
                                               "(GET|POST|PUT) (/[a-z0-9/]*)(\\?[^ ]*)? HTTP/1\\.[01]",
                                               "^(\\d\\d\\d\\d)-(\\d\\d)-(\\d\\d) (?:[^ ]+ )+?status=([45]\\d\\d)"};
static char lines[LINES][160];
static int lengths[LINES];

static void make_lines(void) {
  static const char *const words[] = {"index", "api", "users", "v2", "search", "images", "cart", "login"};
  static const char *const verbs[] = {"GET", "POST", "PUT", "HEAD"}, *const domains[] = {"com", "org", "net", "edu"};
#define PICK(list) list[next_random() % (sizeof list / sizeof *list)]
#define BELOW(bound) (int)(next_random() % (bound))
  for (int at = 0; at < LINES; ++at)
    lengths[at] =
        sprintf(lines[at], "2024-%02d-%02d %s@%s.%s 10.%d.%d.%d %s /%s/%s%s HTTP/1.%d status=%d", 1 + BELOW(12),
                1 + BELOW(28), PICK(words), PICK(words), PICK(domains), BELOW(256), BELOW(256), BELOW(256), PICK(verbs),
                PICK(words), PICK(words), BELOW(2) ? "?q=1" : "", BELOW(2), 200 + BELOW(400));
}

static const pcre2_code *codes[PATTERNS];
static pcre2_match_data *found;

static uint64_t work(void) {
  uint64_t sum = 0;
  PCRE2_SIZE *groups = pcre2_get_ovector_pointer(found);
  for (int pattern = 0; pattern < PATTERNS; ++pattern)
    for (int at = 0; at < LINES; ++at) {
      int count = pcre2_match(codes[pattern], (PCRE2_SPTR)lines[at], lengths[at], 0, 0, found, NULL);
      sum = mix(sum, count > 0 ? groups[0] * 256 + groups[3] : 0);
    }
  return sum;
}

int main(void) {
  make_lines();
  found = pcre2_match_data_create(8, NULL);
  for (int pattern = 0; pattern < PATTERNS; ++pattern) {
    int error;
    size_t where, size;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)patterns[pattern], PCRE2_ZERO_TERMINATED, 0, &error, &where, NULL);
#ifdef OWN_JIT
    if (pcre2_jit_compile(code, PCRE2_JIT_COMPLETE))
      return 1;
#endif
    if (pcre2_pattern_info(code, PCRE2_INFO_SIZE, &size))
      return 1;
    codes[pattern] = calltailor_freeze(code, size);
  }
  return measure(work);
}
