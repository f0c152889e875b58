// RUN: %cxx -O2 %arg-internalize=all -c %s -o %t.o -Rpass-missed=calltailor 2>&1 | FileCheck %s
// RUN: %cxx -O2 %arg-internalize=off -c %s -o %t.o -Rpass-missed=calltailor 2>&1 | FileCheck %s --check-prefix=OFF
// CHECK-DAG: 'local()' not internalized: it is local already
// CHECK-DAG: 'opaque()' not internalized: its callers would learn nothing from a local body
// OFF: 'local()' not internalized: internalize=off is set
void unknown();
[[internalize, gnu::noinline]] static void local() { unknown(); }
[[gnu::noinline]] inline void opaque() { unknown(); }
void both() { local(), opaque(); }
