// A misplaced mark or a mistyped option is named, never dropped in silence.
// RUN: (%cc -fsyntax-only %s 2>&1 || true) | FileCheck %s
// RUN: echo 'int x;' | not %cc -x c -fsyntax-only - %arg-max-clons=4 2>&1 | FileCheck %s --check-prefix=OPTION
// RUN: echo 'int x;' | not %cc -x c -fsyntax-only - %arg-max-clones=many 2>&1 | FileCheck %s --check-prefix=VALUE
// OPTION: error: {{.*}}max-clons
// VALUE: error: {{.*}}many
// CHECK: bad-placement.c:[[@LINE+1]]:{{[0-9]+}}: {{warning|error}}: {{.*}}always_specialize
[[always_specialize]] int variable;
int late(int n) { return n; }
// CHECK: bad-placement.c:[[@LINE+1]]:{{[0-9]+}}: {{warning|error}}: {{.*}}definition
int late([[always_specialize]] int n);
