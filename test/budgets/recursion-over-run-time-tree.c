// A recursion over a run-time tree is not unfolded because one field of its marked context is known. No constant data
// steers it, so the text stays within 5 times the plain one.
// UNSUPPORTED: unmarked
// RUN: clang -O2 -w -std=gnu2x -c %s -o %t.plain.o
// RUN: %cc -O2 -c %s -o %t.o
// RUN: test $(llvm-size %t.o | awk 'END{print $1}') -le $((5 * $(llvm-size %t.plain.o | awk 'END{print $1}')))
struct Unit {
  int strict, length;
  unsigned short *code;
};
struct Node {
  int kind;
  const struct Node *a, *b, *c;
};
void grow(struct Unit *);

static void emit(struct Unit *unit, int word) {
  grow(unit);
  unit->code[unit->length++] = word;
}
static void expression([[always_specialize]] struct Unit *unit, const struct Node *node);
static void binary(struct Unit *unit, const struct Node *node, int op) {
  expression(unit, node->a), expression(unit, node->b), emit(unit, op);
}
static void unary(struct Unit *unit, const struct Node *node, int op) { expression(unit, node->a), emit(unit, op); }
#define OPERATORS(n)                                                                                                   \
  case n: binary(unit, node, n *n % 37); break;                                                                        \
  case 100 + n: unary(unit, node, n *n % 41); break;
static void expression([[always_specialize]] struct Unit *unit, const struct Node *node) {
  switch (node->kind) {
  case 0:
    emit(unit, unit->strict ? 1 : 2);
    break;
    OPERATORS(1)
    OPERATORS(2)
    OPERATORS(3)
    OPERATORS(4)
  OPERATORS(5) OPERATORS(6) OPERATORS(7) OPERATORS(8) OPERATORS(9) OPERATORS(10) OPERATORS(11) OPERATORS(12) case 50:
    expression(unit, node->a), emit(unit, 5), expression(unit, node->b), emit(unit, 6);
    expression(unit, node->c), emit(unit, 7);
  }
}
void statement(struct Unit *unit, const struct Node *node) {
  if (!unit->strict)
    expression(unit, node), emit(unit, 9);
}
