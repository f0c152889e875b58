// Without optimization there is one round, and only its copy of 'maybe' shows that the object does not escape.
// RUN: %cc -O0 -c %s -o %t.o -Rpass-missed=calltailor 2>&1 | FileCheck %s
// CHECK: 'read' not specialized: its constant appeared only after the last round of specializing
int *kept;
static void maybe([[always_specialize]] int keep, int *object) {
  if (keep)
    kept = object;
}
static int read([[always_specialize]] const int *object) { return *object; }
int both(void) {
  int object = 1;
  maybe(0, &object);
  return read(&object);
}
