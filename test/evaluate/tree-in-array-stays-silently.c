// A walk down a constant tree whose children are two fields of a node is either evaluated, or gets a missed remark.
// RUN: %cc -O2 -Rpass=calltailor -Rpass-missed=calltailor %s -o %t 2>&1 | FileCheck %s
// RUN: %t
// CHECK: remark: 'classify' {{has a loop evaluated|keeps a loop over constant data}}
#include "expect.h"

struct Node {
  int feature, threshold, left, right;
};
NOINLINE static int classify([[always_specialize]] const struct Node *tree, const int *x) {
  int at = 0;
  while (tree[at].feature >= 0)
    at = x[tree[at].feature] < tree[at].threshold ? tree[at].left : tree[at].right;
  return tree[at].threshold;
}
static const struct Node first[] = {{0, 10, 1, 4}, {1, 20, 2, 3}, {-1, 100}, {-1, 200},
                                    {2, 30, 5, 6}, {-1, 300},     {-1, 400}};
static const struct Node second[] = {{2, 5, 1, 2}, {-1, 7}, {0, 50, 3, 4}, {-1, 8}, {-1, 9}};
int sample[] = {11, 0, 31};
int main(void) { EXPECT(classify(first, OPAQUE(&sample[0])) == 400 && classify(second, OPAQUE(&sample[0])) == 8); }
