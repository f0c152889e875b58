// A message names its descriptor, which lists those of the messages in it. They are guessed, and a wrong guess is right too.
// RUN: %cc -O2 %s -o %t %remarks && %t
// RUN: %cc -O2 -c %s -o %t.o -Rpass-analysis=calltailor 2>&1 | grep "'valueOf' specialized: .* = &pointFields"
// CHECK: 'sum' has a loop evaluated
#include "expect.h"
#include <stddef.h>
struct Type;
struct Field {
  int offset;
  const struct Type *type;
};
struct Type {
  int count;
  const struct Field *fields;
};
struct Message {
  const struct Type *type;
};
struct Point {
  struct Message base;
  int x, y;
};
struct Line {
  struct Message base;
  struct Message *from;
  int width;
};
static const struct Field pointFields[] = {{offsetof(struct Point, x)}, {offsetof(struct Point, y)}};
static const struct Type point = {2, pointFields}, half = {1, pointFields};
static const struct Field lineFields[] = {{offsetof(struct Line, from), &point}, {offsetof(struct Line, width)}};
static const struct Type line = {2, lineFields};

static int sum([[always_specialize]] const struct Message *message);
NOINLINE static int valueOf(const struct Field *field, const char *at) {
  return field->type ? 2 * sum(*(struct Message *const *)at) : *(const int *)at;
}
NOINLINE static int sum(const struct Message *message) {
  int total = 0;
  for (int i = 0; i < message->type->count; ++i) {
    const struct Field *field = &message->type->fields[i];
    total += valueOf(field, (const char *)message + field->offset);
  }
  return total;
}
NOINLINE static int ofLine(struct Message *from, int width) {
  struct Line one = {{&line}, from, width};
  return sum(&one.base);
}
int main(void) {
  struct Point right = {{&point}, 1, 20}, wrong = {{&half}, 1, 20};
  EXPECT(ofLine(OPAQUE(&right.base), OPAQUE(300)) == 342 && ofLine(OPAQUE(&wrong.base), OPAQUE(300)) == 302);
}
