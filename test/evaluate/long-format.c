// A format of 8,000 irregular characters compiles in seconds: one straight block of it takes the back end quadratic time.
// UNSUPPORTED: sanitized
// RUN: %python -c "import random; random.seed(1); print(chr(34) + ''.join(random.choices('abcdefg#', k=8000)) + chr(34))" > %t.inc
// RUN: ulimit -t 10 && %cc -O2 -DTEXT='"%t.inc"' -c %s -o %t.o %says "has a loop evaluated"
static void put(char *out, [[always_specialize]] const char *format, int digit) {
  for (; *format; ++format)
    *out++ = *format == '#' ? '0' + digit : *format;
}
static const char text[] =
#include TEXT
    ;
void page(char *out, int digit) { put(out, text, digit); }
