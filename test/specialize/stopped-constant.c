// A missed remark names the unmarked parameter at which a constant was lost; records carry it too.
// RUN: %cc -O2 %arg-follow=off -c %s -o %t.o -Rpass-missed=calltailor -foptimization-record-file=%t.yaml 2>&1 | FileCheck %s
// RUN: FileCheck %s --check-prefix=RECORD < %t.yaml
// RECORD: Pass: calltailor-specialize
// RECORD: Function: {{ *}}outer
#include "expect.h"

NOINLINE int inner(int x, [[always_specialize]] int bits) { return x << bits; }
// CHECK-DAG: 'inner' not specialized: the argument for parameter 'bits' is not a constant; it comes from parameter 'width' of 'middle', which is not marked
NOINLINE int middle(int x, int width) { return inner(x, width + 1); }
// CHECK-DAG: 'middle' not specialized: the constant in parameter 'size' of 'outer' stops at its parameter 'width', which is not marked
NOINLINE int outer(int x, [[always_specialize]] int size) { return middle(x, size); }
int user(int x) { return outer(x, 3); }
