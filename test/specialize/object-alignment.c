// The constant that stands for a field of a partly known object is as aligned as the field.
// RUN: %cc -O2 %s -o %t && %t
// RUN: %cc -O2 -c %s -o %t.o %says "'load' specialized"
#include "expect.h"

struct Matrix {
  _Alignas(16) float cell[16];
};
struct Scene {
  int scale;
  struct Matrix view;
};
const char odd[3] = "ab"; // So that the next constant is not aligned by luck.
NOINLINE static void load([[always_specialize]] const struct Matrix *from, struct Matrix *to) { *to = *from; }
NOINLINE static int setUp([[always_specialize]] const struct Scene *scene, struct Matrix *to) {
  load(&scene->view, to);
  return scene->scale;
}
struct Matrix current;
int main() {
  struct Scene scene = {OPAQUE(3), {{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}}};
  EXPECT(setUp(&scene, &current) == 3 && current.cell[OPAQUE(5)] == 6);
}
