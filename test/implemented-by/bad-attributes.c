// A wrong type, an unknown name, a conflict and a cycle are errors at the attribute.
// RUN: not %cc -c -DTYPE %s -o %t.o 2>&1 | FileCheck %s --check-prefix=TYPE
// RUN: not %cc -c -DNAME %s -o %t.o 2>&1 | FileCheck %s --check-prefix=NAME
// RUN: not %cc -c -DCONFLICT %s -o %t.o 2>&1 | FileCheck %s --check-prefix=CONFLICT
// RUN: not %cc -c -DCYCLE %s -o %t.o 2>&1 | FileCheck %s --check-prefix=CYCLE
int first(int), second(int), third(int);
float other(float);
#if defined(TYPE)
// TYPE: bad-attributes.c:[[@LINE+1]]:{{[0-9]+}}: error: {{.*}}other
int first(int) __attribute__((implemented_by(other)));
#elif defined(NAME)
// NAME: bad-attributes.c:[[@LINE+1]]:{{[0-9]+}}: error: {{.*}}missing
int first(int) __attribute__((implemented_by(missing)));
#elif defined(CONFLICT)
int first(int) __attribute__((implemented_by(second)));
// CONFLICT: bad-attributes.c:[[@LINE+1]]:{{[0-9]+}}: error: {{.*}}first
int first(int) __attribute__((implemented_by(third)));
#else
// CYCLE: bad-attributes.c:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}}{{first|second}}
int first(int) __attribute__((implemented_by(second)));
int second(int) __attribute__((implemented_by(first)));
#endif
int use(int x) { return first(x); }
