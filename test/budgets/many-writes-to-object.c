// A function with 1,000 calls that pass one changing local struct compiles in seconds (plain Clang: under one).
// UNSUPPORTED: sanitized
// RUN: ulimit -t 10 && %cc -O2 -c %s -o %t.o %says "'use' specialized"
struct Options {
  int a, b;
};
int outside(int);
__attribute__((noinline)) static int use([[always_specialize]] const struct Options *o) { return outside(o->a + o->b); }
#define STEP                                                                                                           \
  o.a = __COUNTER__ % 8;                                                                                               \
  sum += use(&o);                                                                                                      \
  if (outside(0)) {                                                                                                    \
    o.b = __COUNTER__ % 3;                                                                                             \
    sum += use(&o);                                                                                                    \
  }
#define STEPS STEP STEP STEP STEP STEP STEP STEP STEP STEP STEP
#define HUNDRED STEPS STEPS STEPS STEPS STEPS STEPS STEPS STEPS STEPS STEPS
int all(void) {
  struct Options o = {1, 2};
  int sum = 0;
  HUNDRED HUNDRED HUNDRED HUNDRED HUNDRED return sum;
}
