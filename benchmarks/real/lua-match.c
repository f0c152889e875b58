// Lua's pattern matcher with a literal pattern. From Lua the pattern comes off the Lua stack and can never be a
// constant, so this calls the matcher as string.match does, as a C program that embeds lstrlib.c would.
#include "lstrlib.c"

#include "../libraries/driver.h"

enum { REPEATS = 1000 };
static const char *lines[] = {"width = 1024", "  height=768 # pixels", "# no setting here", "max_depth  =  32"};

static inline __attribute__((always_inline)) uint64_t find(const char *s, const char *pattern) {
  MatchState ms;
  prepstate(&ms, NULL, s, strlen(s), pattern, strlen(pattern));
  do {
    reprepstate(&ms);
    if (match(&ms, s, pattern))
      return ms.capture[0].len * 100 + ms.capture[1].len;
  } while (s++ < ms.src_end);
  return 0;
}

#ifdef BY_HAND
static uint64_t by_hand(const char *s) {
  for (; *s; ++s) {
    const char *e = s;
    while (isalpha((unsigned char)*e) || *e == '_')
      ++e;
    for (; e > s; --e) { // Backtracks as the matcher does.
      const char *p = e, *digits;
      while (isspace((unsigned char)*p))
        ++p;
      if (*p++ != '=')
        continue;
      while (isspace((unsigned char)*p))
        ++p;
      for (digits = p; isdigit((unsigned char)*p);)
        ++p;
      if (p > digits)
        return (e - s) * 100 + (p - digits);
    }
  }
  return 0;
}
#define find(s, pattern) by_hand(s)
#endif

static uint64_t work(void) {
  uint64_t sum = 0;
  for (int i = 0; i < REPEATS; ++i)
    sum = mix(sum, find(lines[opaque(i) & 3], DATA("([%a_]+)%s*=%s*(%d+)")));
  return sum;
}

int main(void) { return measure(work); }
