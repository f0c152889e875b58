// Under ThinLTO, a constant table in another file is seen when a local object's initializer points to it.
// RUN: %cc -O2 -flto=thin -DLIBRARY -c %s -o %t.library.o
// RUN: %cc -O2 -flto=thin -c %s -o %t.main.o
// RUN: %cc -O2 -flto=thin -fuse-ld=lld -Wl,--load-pass-plugin=%passes %t.library.o %t.main.o -o %t && %t
#include "expect.h"

struct Shape {
  int count;
  const unsigned char *weights;
};
struct Record {
  const struct Shape *shape;
  int values[24];
  const char *name;
};
extern const struct Shape pair, triple;
int weigh([[always_specialize]] const struct Record *record);

#ifdef LIBRARY
const struct Shape pair = {2, (const unsigned char[]){3, 5}}, triple = {3, (const unsigned char[]){1, 2, 4}};

NOINLINE int weigh(const struct Record *record) {
  int sum = FOLDED(record->shape->count) ? 0 : -1000;
  for (int i = 0; i < record->shape->count; ++i)
    sum += record->shape->weights[i] * record->values[i];
  return sum;
}
#else
int main(void) {
  struct Record two = {&pair, {1, 2, 3, 4, 5, 6, 7, 8}, "two"}, three = {&triple, {1, 2, 3, 4, 5, 6, 7, 8}, "three"};
  two.values[0] = three.values[0] = OPAQUE(1);
  EXPECT(weigh(&two) == 13 && weigh(&three) == 17);
}
#endif
