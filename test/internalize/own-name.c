// The program's own function is not taken for a local body of ours, so a call without a prototype is its business.
// RUN: %cc -std=c17 -w -O0 -flto -c %s -o %t.o && %cc -O0 -flto -DCALLEE -c %s -o %t.callee.o
// RUN: %link -O0 %t.o %t.callee.o -o %t && %t
// NOLINTBEGIN(bugprone-reserved-identifier)
#ifdef CALLEE
int __internal_twice(int x) { return 2 * x; }
#else
int __internal_twice();
int main(void) { return __internal_twice(4) != 8; }
#endif
// NOLINTEND(bugprone-reserved-identifier)
