// A tree in a frozen arena becomes straight code. What it points to outside the arena is still read at run time.
// RUN: %cc -O2 %s %jit -o %t && %t
#include "expect.h"
#include <calltailor/jit.h>

struct Node {
  char kind;
  const struct Node *left, *right;
  const long *variable;
};
static int interpreted;

NOINLINE static long value([[jit_specialize]] const struct Node *node) {
  interpreted += !FOLDED(node->kind);
  switch (node->kind) {
  case '+': return value(node->left) + value(node->right);
  case '*': return value(node->left) * value(node->right);
  default: return *node->variable;
  }
}
static const struct Node *parse(calltailor_arena *arena, const char **text, const long *variables) {
  struct Node *node = calltailor_arena_allocate(arena, sizeof *node);
  *node = (struct Node){*(*text)++};
  if (node->kind >= 'a')
    node->variable = variables + (node->kind - 'a');
  else
    node->left = parse(arena, text, variables), node->right = parse(arena, text, variables);
  return node;
}
int main(void) {
  long variables[] = {2, 3};
  const char *text = OPAQUE((const char *)"+*ab*a+ab");
  calltailor_arena *arena = calltailor_arena_create();
  const struct Node *root = parse(arena, &text, variables);
  calltailor_arena_freeze(arena);
  EXPECT(value(root) == 16);
  variables[0] = 10;
  EXPECT(value(root) == 160 && interpreted == 0);
  calltailor_arena_release(arena);
}
