// must_specialize on the declaration that the caller sees is checked at the link, though the definition lacks the mark.
// RUN: %cc -O2 -flto -c -DOTHER %s -o %t.b.o
// RUN: not sh -c '%cc -O2 -flto -c %s -o %t.a.o && %link -O2 -flto %t.a.o %t.b.o -o %t' 2>&1 | FileCheck %s
// CHECK: must be specialized
#ifdef OTHER
int scale(int x, int by) { return x * by; }
#else
int scale(int x, [[must_specialize]] int by);
static int handOn([[always_specialize]] int by) { return scale(5, by); }
int main(int count, char **) { return handOn(count); }
#endif
