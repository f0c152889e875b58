// The program's own function is not taken for a local body of ours, so how it is called is its business.
// RUN: %cc -O0 -flto -c %s -o %t.o && %cc -O0 -flto -DCALLEE -c %s -o %t.callee.o
// RUN: %link -O0 %t.o %t.callee.o -o %t && %t
// NOLINTBEGIN(bugprone-reserved-identifier)
#ifdef CALLEE
int __internal_twice(int x) { return 2 * x; }
#else
int __internal_twice(int, ...); // As a call without a prototype has it.
int main(void) { return __internal_twice(4) != 8; }
#endif
// NOLINTEND(bugprone-reserved-identifier)
