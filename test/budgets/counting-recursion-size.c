// A recursion that only counts, and that only its input ends, does not keep a full budget of useless copies.
// RUN: clang -O2 -w -std=gnu2x -c %s -o %t.plain.o
// RUN: %cc -O2 -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: %cc -O0 -w -c %s -o - | llvm-nm - | grep -c list.tailored | grep -x 9
// CHECK: warning: some calls of 'list' run its general body: its recursion did not end within
// RUN: test $(llvm-size %t.o | awk 'END{print $1}') -le $((20 * $(llvm-size %t.plain.o | awk 'END{print $1}')))
int token(void);
void item(int), finish(int), store(int, int);

static void list([[always_specialize]] int seen) {
  int name = token();
  item(name);
  if (token() == ',')
    list(seen + 1);
  else
    finish(seen);
  store(name, seen);
}
void statement(void) { list(1); }
