// Each marked call gets one verdict at its own line. What its copy calls is a detail.
// RUN: %cc -O2 -c %s -o %t.o -Rpass=calltailor -Rpass-missed=calltailor -fno-caret-diagnostics 2>&1 \
// RUN:   | sort -t: -k2,2n | FileCheck %s --implicit-check-not=remark:
// RUN: %cc -O2 -c %s -o %t.o -Rpass-analysis=calltailor 2>&1 | FileCheck %s --check-prefix=DETAIL
// DETAIL: 'walk' has a loop over constant data: {{[0-9]+}} iterations became
void show(int), print(const char *);
extern const char *elsewhere;
#define NOINLINE __attribute__((noinline))

NOINLINE static void walk([[always_specialize]] const char *at) {
  while (*at)
    if (*at == '?')
      // CHECK: .c:[[@LINE+1]]:{{[0-9]+}}: remark: 'walk' goes on in its general loop from here
      at = elsewhere;
    else
      show(*at == '#' ? 0 : 100 / *at), ++at;
}
__attribute__((weak)) void replaceable(const char *at) {
  for (; *at; ++at)
    if (*at == '#')
      show(0);
}
NOINLINE static void handOn([[always_specialize]] const char *at) { replaceable(at); }

void all(const char *unknown) {
  // CHECK: .c:[[@LINE+1]]:3: remark: 'walk' has a loop evaluated: at = "a#b"; {{[34]}} iterations became
  walk("a#b");
  // CHECK: .c:[[@LINE+1]]:3: remark: 'walk' is evaluated in part: at = "a#?b"; up to {{.*}}.c:14, where its cursor is read from memory that may change
  walk("a#?b");
  // CHECK: .c:[[@LINE+1]]:3: remark: 'handOn' {{.*}}it is only copied, because its data goes to 'replaceable', which gets no copy:
  handOn("a#b");
  // CHECK: .c:[[@LINE+1]]:3: remark: 'walk' not specialized: the argument for parameter 'at' is not a constant
  walk(unknown);
}
