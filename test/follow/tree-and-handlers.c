// One mark is enough for a recursion over a constant tree, and for handlers that tail-call one another.
// RUN: %cc -O2 %s -o %t && %t
// RUN: %cc -O2 %arg-follow=off %s -o %t && not %t 2> %t.log
#include "expect.h"

static int interpreted;

struct Node {
  char op;
  const struct Node *left, *right;
};
NOINLINE static int walk(const struct Node *node, int x) {
  interpreted += !FOLDED(node->op);
  if (node->op == 'x')
    return x;
  return node->op == '+' ? walk(node->left, x) + walk(node->right, x) : walk(node->left, x) * walk(node->right, x);
}
NOINLINE static int value([[always_specialize]] const struct Node *root, int x) { return walk(root, x); }
static const struct Node leaf = {'x'}, twice = {'+', &leaf, &leaf}, square = {'*', &twice, &twice};

struct Step;
typedef int Handler(const struct Step *, int);
struct Step {
  Handler *run;
  int operand;
};
NOINLINE static int stop(const struct Step *, int x) { return x; }
NOINLINE static int divide(const struct Step *at, int x) {
  interpreted += !FOLDED(at->operand);
  [[clang::musttail]] return at[1].run(at + 1, x / at->operand);
}
NOINLINE static int start([[always_specialize]] const struct Step *steps, int x) { return steps->run(steps, x); }
static const struct Step halves[] = {{divide, 2}, {divide, 2}, {stop}}, tenth[] = {{divide, 10}, {stop}};

int main(void) {
  EXPECT(value(&square, OPAQUE(3)) == 36 && value(&twice, OPAQUE(3)) == 6);
  EXPECT(start(halves, OPAQUE(40)) == 10 && start(tenth, OPAQUE(40)) == 4);
  EXPECT(interpreted == 0);
}
