// The rare part is entered again and again, and its locals last from one time to the next.
// DEFINE: %{small} = -Os -ffunction-sections -fuse-ld=lld -Wl,--gc-sections
// RUN: clang -std=gnu2x %include %{small} -w -DOTHER -c %s -o %t.other.o
// RUN: clang -std=gnu2x %include %{small} -w %s %t.other.o -o %t.plain && %t.plain > %t.expected
// RUN: %cc %{small} %s %t.other.o -o %t %remarks
// RUN: %t | cmp - %t.expected
// CHECK-DAG: 'stacked' is split
// CHECK-DAG: 'scoped' is split
// CHECK-DAG: 'placed' not specialized
#include <stdio.h>
#include <string.h>

typedef unsigned long Word;
Word stacked([[always_specialize]] const char *steps, Word value);
Word scoped([[always_specialize]] const char *steps, Word value);
Word placed([[always_specialize]] const char *steps, Word value);

#ifdef OTHER
[[gnu::constructor]] static void other(void) {
  printf("%lu %lu %lu\n", stacked("push incr push incr pull pull ", 5), scoped("abab", 5), placed("ab", 5));
}
#else
#define TIMES4(x) x x x x
#define SCRAMBLE TIMES4(TIMES4(TIMES4(value = value * 33 ^ (value >> 7);)))

Word stacked(const char *steps, Word value) {
  Word stack[16];
  int depth = 0;
  for (const char *end = steps + strlen(steps); steps < end; steps += 5)
    if (strncmp(steps, "incr", 4) == 0) {
      ++value;
    } else if (strncmp(steps, "push", 4) == 0) {
      SCRAMBLE
      stack[depth++] = value;
    } else {
      SCRAMBLE
      value += stack[--depth];
    }
  return value;
}

Word scoped(const char *steps, Word value) {
  for (; *steps; steps += 2) {
    int wide = 0;
    if (steps[0] == 'x') {
      SCRAMBLE
      puts("wide");
      wide = 1;
    }
    Word pair[2];
    if (wide)
      printf("%lu\n", value);
    pair[0] = value;
    pair[1] = 7;
    if (steps[1] == 'b') {
      SCRAMBLE
      value += pair[value & 1];
    }
  }
  return value;
}

[[gnu::section("ramfunc")]] Word placed(const char *steps, Word value) {
  for (; *steps; ++steps)
    if (*steps == 'b') {
      SCRAMBLE
    } else {
      value += *steps;
    }
  return value;
}

static const char usage[40000] = "usage: exported-locals";

int main(int count, char **) {
  if (count > 2)
    return fputs(usage + count, stderr);
  printf("%lu %lu %lu\n", stacked("incr incr incr ", count), scoped("aaaa", count), placed("aa", count));
}
#endif
