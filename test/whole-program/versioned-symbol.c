// The import list of a function with a symbol version has none.
// RUN: echo 'V1 { global: *; };' > %t.map
// RUN: %cc -O2 -flto=thin -fPIC -c %s -o %t.o && llvm-nm %t.o | grep apply.calltailor.imports
// RUN: %link -O2 -flto=thin -shared %t.o -Wl,--version-script=%t.map -o %t.so
__attribute__((noinline)) int step(const char *at, int x) { return *at == '+' ? x + 1 : x * 3; }
int apply([[always_specialize]] const char *at, int x) __asm__("apply@@V1");
int apply(const char *at, int x) {
  for (; *at; ++at)
    x = step(at, x);
  return x;
}
