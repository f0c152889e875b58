// An initializer that is nested 40 deep compiles at once, also in a file that has a mark.
// UNSUPPORTED: sanitized, unmarked
// RUN: ulimit -t 10 && %cc -c %s -o %t.o
int same([[always_specialize]] int k) { return k; }
struct Node {
  int value;
  const struct Node *next;
};
#define ONE(...) &(const struct Node){1, __VA_ARGS__}
#define FIVE(...) ONE(ONE(ONE(ONE(ONE(__VA_ARGS__)))))
#define TWENTY(...) FIVE(FIVE(FIVE(FIVE(__VA_ARGS__))))
const struct Node *list = TWENTY(TWENTY(0));
