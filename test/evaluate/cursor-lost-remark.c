// When the general loop takes over, a missed remark says so, at the line where the cursor gets its run-time value.
// RUN: %cc -O2 -Rpass-missed=calltailor -c %s -o %t.o 2>&1 | FileCheck %s --allow-empty
const char *skipUnknown(const char *);
void show(int);

static void walk([[always_specialize]] const char *at) {
  while (*at) {
    if (*at == '?')
      // CHECK: cursor-lost-remark.c:[[@LINE+1]]:{{.*}}remark: 'walk' goes on in its general loop from here: its cursor is set by 'skipUnknown', whose body is not in this module; define that in a header
      at = skipUnknown(at);
    else
      show(*at++);
  }
}
void first(void) { walk("a?bcdefgh"); }
void second(void) { walk("b?cdefghi"); }

static void jump([[always_specialize]] const char *at, int by) {
  while (*at) {
    if (*at == '?')
      // CHECK: cursor-lost-remark.c:[[@LINE+1]]:{{.*}}remark: 'jump' goes on in its general loop from here: its cursor becomes a run-time value
      at += by;
    else
      show(*at++);
  }
}
void third(int by) { jump("a?bcdefgh", by); }
