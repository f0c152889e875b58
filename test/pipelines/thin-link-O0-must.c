// must_specialize is checked at a ThinLTO link that loads the passes, at -O0 too.
// RUN: %cc -O0 -flto=thin -c -DOTHER %s -o %t.b.o
// RUN: not sh -c '%cc -O0 -flto=thin -c %s -o %t.a.o && %link -O0 -flto=thin %t.a.o %t.b.o -o %t' 2>&1 | FileCheck %s
// RUN: %cc -O0 -flto=thin -c -DCONSTANT %s -o %t.a.o && %link -O0 -flto=thin %t.a.o %t.b.o -o %t 2>&1 | FileCheck %s && %t
// CHECK: must be specialized, but a ThinLTO link at -O0 makes no copies
int scale(int x, [[must_specialize]] int by);
#ifdef OTHER
int scale(int x, int by) { return x * by; }
#elif defined(CONSTANT)
int main(void) { return scale(5, 0); }
#else
static int handOn([[always_specialize]] int by) { return scale(5, by); }
int main(int count, char **) { return handOn(count); }
#endif
