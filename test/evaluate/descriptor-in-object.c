// An object that names its own constant descriptor: after the caller has compared that field, the callee may rely on it.
// RUN: %cc -O2 %s -o %t && %t
#include "expect.h"

struct Shape {
  int count;
  unsigned char weights[4];
};
struct Record {
  const struct Shape *shape;
  int values[4];
};
static const struct Shape pair = {2, {3, 5}}, triple = {3, {1, 2, 4}};
static int interpreted;

NOINLINE static int weigh([[always_specialize]] const struct Record *record) {
  const struct Shape *shape = record->shape;
  int sum = 0;
  for (int i = 0; i < shape->count; ++i)
    sum += shape->weights[i] * record->values[i];
  interpreted += !FOLDED(shape->count);
  return sum;
}
NOINLINE int weighPair(const struct Record *record) { return record->shape == &pair ? weigh(record) : -1; }
NOINLINE int weighTriple(const struct Record *record) { return record->shape == &triple ? weigh(record) : -1; }

int main(void) {
  struct Record two = {&pair, {1, 2}}, three = {&triple, {1, 2, 3}};
  EXPECT(weighPair(OPAQUE(&two)) == 13 && weighTriple(OPAQUE(&three)) == 17);
  EXPECT(interpreted == 0);
}
