// When the plain loop takes over, a missed remark says so, at the line where the cursor gets its run-time value.
// RUN: %cc -O2 -Rpass-missed=calltailor -c %s -o %t.o 2>&1 | FileCheck %s --allow-empty
const char *skipUnknown(const char *);
void show(int);

static void walk([[always_specialize]] const char *at) {
  while (*at) {
    if (*at == '?')
      // CHECK: cursor-lost-remark.c:[[@LINE+1]]:{{.*}}remark: 'walk' keeps a loop over constant data: its cursor becomes a run-time value here, and the plain loop takes over
      at = skipUnknown(at);
    else
      show(*at++);
  }
}
void first(void) { walk("a?bcdefgh"); }
void second(void) { walk("b?cdefghi"); }
