// The three log lines of the printf drivers, written out without error handling.
#pragma once

#include <string.h>

static inline char *text(char *to, const char *s) {
  while (*s)
    *to++ = *s++;
  return to;
}
static inline char *number(char *to, unsigned v, unsigned base, int width, char pad) {
  char digits[12];
  int n = 0;
  do
    digits[n++] = "0123456789abcdef"[v % base];
  while (v /= base);
  for (; width > n; --width)
    *to++ = pad;
  while (n)
    *to++ = digits[--n];
  return to;
}
#define LITERAL(s) (p = (char *)memcpy(p, s, sizeof s - 1) + sizeof s - 1)

static inline int by_hand(char *line, const char *name, int i, unsigned v) {
  char *p = line;
  LITERAL("GET /"), p = text(p, name), LITERAL(" status="), p = number(p, 200 + i % 300, 10, 0, 0);
  LITERAL(" bytes="), p = number(p, v >> 12, 10, 0, 0), LITERAL("\n");
  p = number(p, i % 24, 10, 2, '0'), LITERAL(":"), p = number(p, i % 60, 10, 2, '0'), LITERAL(":"),
  p = number(p, v % 60, 10, 2, '0');
  LITERAL("id="), p = number(p, v, 16, 8, '0'), LITERAL(" ["), p = number(p, i, 10, 5, ' '), LITERAL("]");
  return p - line;
}
