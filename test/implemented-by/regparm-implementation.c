// A regparm function and a plain one take their arguments in different places, unless the flags make them alike.
// RUN: not %cc --target=i386-linux-gnu -O2 -S %s -o /dev/null 2>&1 | FileCheck %s
// RUN: %cc --target=i386-linux-gnu -mregparm=3 -O2 -S %s -o - | grep 'call.*fast'
// CHECK: regparm-implementation.c:[[@LINE+2]]:{{[0-9]+}}: error: {{.*}} needs type {{.*}}regparm
int fast(int);
__attribute__((regparm(3), implemented_by(fast))) int slow(int);
int use(int x) { return slow(x) + 1; }
