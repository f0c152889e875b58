// A copy that goes on in the plain loop, once an outer loop has fetched another program, says so in a missed remark.
// RUN: %cc -O2 -Rpass-missed=calltailor -c %s -o %t.o 2>&1 | FileCheck %s --allow-empty
// CHECK: remark: 'run' {{.*}}[-Rpass-missed=calltailor
struct Frame {
  const char *saved;
  struct Frame *caller;
};
void emit(int), enter(struct Frame *);

int run([[always_specialize]] const char *first, struct Frame *frame, int value) {
  for (;;) {
    enter(frame);
    const char *at = first ? first : frame->saved;
    first = 0;
    for (char operation; (operation = *at++) != 'r';)
      switch (operation) {
      case 'i': emit(++value); break;
      case 'd': emit(value *= 2); break;
      case 'n': value = -value; break;
      }
    if (!(frame = frame->caller))
      return value;
  }
}
int start(struct Frame *frame, int value) { return run("idnidr", frame, value); }
