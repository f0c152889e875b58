// Marking an always_inline function expands no body more often than plain Clang does.
// RUN: %cc -O2 -S -emit-llvm %s -o %t.ll -Rpass-missed=calltailor 2>&1 | FileCheck %s
// RUN: grep -c 'call void @passedOn' %t.ll | grep -x 1
// RUN: grep -c 'call void @inHelper' %t.ll | grep -x 1
// RUN: grep -c 'store volatile i32 1001,' %t.ll | grep -x 2
// RUN: grep -c 'store volatile i32 1002,' %t.ll | grep -x 4
// CHECK: 'search' not inlined: it is very large, and each copy of its caller would get it several times
void passedOn(void), inHelper(void), emit(int);
#define FOUR(step) step step step step
#define MUCH(x) FOUR(FOUR(FOUR(emit(x++);)))
#define FORCED __attribute__((always_inline)) static inline

FORCED void engine(int x, [[always_specialize]] int checked) {
  passedOn();
  MUCH(x) emit(checked);
}
static void wrapper(int x, int checked) { engine(x, checked); }
void a(int x) { wrapper(x + 1, 1), wrapper(x * 2, 1), wrapper(x - 3, 1); }

static void helper(int x) {
  inHelper();
  MUCH(x)
}
FORCED void small(int x, [[always_specialize]] int by) { helper(x / by); }
void b(int x) { small(x, 3), small(x, 5), small(x, 7); }

volatile int port;
FORCED void search(int x, [[always_specialize]] int mode) {
  port = 1001;
  FOUR(FOUR(FOUR(FOUR(port = x++;)))) port = mode;
}
__attribute__((noinline)) static void twice(int x, [[always_specialize]] int mode) {
  search(x, mode), search(x * x, mode);
}
void c(int x) { twice(x, 0), twice(x, 1); }

// Code that must run from one section cannot do without its inlining.
FORCED void flash(int x, [[always_specialize]] int mode) {
  port = 1002;
  FOUR(FOUR(FOUR(FOUR(port = x++;)))) port = mode;
}
__attribute__((noinline, section(".ram"))) static void update(int x, [[always_specialize]] int mode) {
  flash(x, mode), flash(x * x, mode);
}
void d(int x) { update(x, 0), update(x, 1); }
