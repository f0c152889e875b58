// At -O1 the pragma also holds in a helper that stands before the first mark, and other loops are still evaluated.
// RUN: %cc -O1 -c %s -o %t.o -Rpass=calltailor -Rpass-missed=calltailor 2>&1 | FileCheck %s
// CHECK-DAG: 'kept' keeps a loop over constant data: {{.*}} only copied, because unrolling is disabled for it
// CHECK-DAG: 'other' has a loop evaluated
void emit(int);
static void walk(const char *text) {
#pragma clang loop unroll(disable)
  for (; *text; ++text)
    emit(*text == '#' ? 0 : *text);
}
static void kept([[always_specialize]] const char *text) { walk(text); }
static void other([[always_specialize]] const char *text) {
  for (; *text; ++text)
    emit(*text == '#' ? 0 : *text);
}
void label(void) { kept("row # of #"), other("# and #"); }
