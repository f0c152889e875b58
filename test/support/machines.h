// An interpreter and a formatter for generated inputs. OPAQUE hides the input from the mark.
#pragma once
#include "expect.h"
#include <cstring>

enum Operation { Halt, Add, Xor, Scale, Literal, Push, Check, SkipIfOdd, JumpIfLess, Repeat };
struct Step {
  int operation, to, from, target;
};
static int decoded;

NOINLINE static void check(unsigned value) {
  if (value % 61 == 0)
    throw int(value);
}

NOINLINE static unsigned run([[always_specialize]] const Step *program, unsigned input) {
  unsigned r[4] = {input, input >> 3, 1, 2}, trail = 0;
  int fuel = 20;
  try {
    for (int pc = 0;;) {
      const Step step = program[pc++];
      decoded += !FOLDED(step.operation);
      switch (step.operation) {
      case Add: r[step.to] += r[step.from]; break;
      case Xor: r[step.to] ^= r[step.from] >> 1; break;
      case Scale: r[step.to] *= 2 * step.target + 1; break;
      case Literal: r[step.to] = step.target; break;
      case Push: trail = trail * 31 + r[step.from]; break;
      case Check: check(r[step.from] + 1); break;
      case SkipIfOdd: pc += r[step.from] & 1; break;
      case JumpIfLess: pc = r[step.to] < r[step.from] ? step.target : pc; break;
      case Repeat:
        if (fuel-- > 0)
          pc = step.target;
        break;
      default: return r[0] + 3 * r[1] + 5 * r[2] + 7 * r[3] + trail;
      }
    }
  } catch (int thrown) {
    return thrown + trail;
  }
}

NOINLINE static void format(char *out, [[always_specialize]] const char *text, unsigned value, const char *word) {
  for (; *text; ++text) {
    decoded += !FOLDED(*text);
    if (*text != '%' || *++text == '%') {
      *out++ = *text;
      continue;
    }
    int width = 0;
    for (; *text >= '0' && *text <= '9'; ++text)
      width = width * 10 + *text - '0';
    for (const char *at = word; *text == 's' && *at; ++at)
      *out++ = *at;
    const unsigned base = *text == 'x' ? 16 : *text == 'o' ? 8 : 10;
    for (unsigned rest = value++; width > 0; --width, rest /= base)
      *out++ = "0123456789abcdef"[rest % base];
  }
  *out = 0;
}

#define CHECK_PROGRAM(program)                                                                                         \
  for (unsigned input = 0; input < OPAQUE(2000u); input += 37) {                                                       \
    decoded = 0;                                                                                                       \
    const unsigned result = run(program, input);                                                                       \
    EXPECT(decoded == 0 && result == run(OPAQUE(&(program)[0]), input) && decoded > 0);                                \
  }
#define CHECK_FORMAT(text)                                                                                             \
  for (unsigned input = 1; input < OPAQUE(300000000u); input *= 7) {                                                   \
    char marked[256], unmarked[256];                                                                                   \
    decoded = 0;                                                                                                       \
    format(marked, text, input, OPAQUE(&"word"[0]));                                                                   \
    EXPECT(decoded == 0);                                                                                              \
    format(unmarked, OPAQUE(&(text)[0]), input, OPAQUE(&"word"[0]));                                                   \
    EXPECT(std::strcmp(marked, unmarked) == 0);                                                                        \
  }
