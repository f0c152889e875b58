// A link that could miss a call stops unless it runs the passes, whatever a ThinLTO cache holds. Others still link.
// DEFINE: %{plain} = clang -O2 -fuse-ld=lld %t.o %t.own.o -lm -o %t
// DEFINE: %{cache} = -Wl,--thinlto-cache-dir=%t.cache
// RUN: %cc -O2 -c -DOWN %s -o %t.own.o
// RUN: %cc -O2 -fno-math-errno -flto -c %s -o %t.o && not %{plain} -Wl,--gc-sections 2>&1 | FileCheck %s
// RUN: not %{plain} -shared 2>&1 | FileCheck %s
// RUN: %link -O2 %t.o %t.own.o -lm -o %t && %t
// RUN: rm -rf %t.cache && %cc -O2 -fno-math-errno -flto=thin -c %s -o %t.o && not %{plain} %{cache} 2>&1 | FileCheck %s
// RUN: not %link -O2 %{cache} %t.o %t.own.o -lm -o %t 2>&1 | FileCheck %s
// RUN: %link -O2 %{cache} -Wl,-mllvm=-load=%passes %t.o %t.own.o -lm -o %t && %t
// RUN: %link -O0 %t.o %t.own.o -lm -o %t
// RUN: %cc -O2 -fno-math-errno -flto -ffat-lto-objects -c %s -o %t.o && %{plain} && %t
// RUN: %cc -O2 -flto -DNOTHING_LEFT -c %s -o %t.o && %{plain} && %t
// RUN: %cc -O2 -flto -DNOTHING_LEFT -DBY_VALUE -c %s -o %t.o && not %{plain} 2>&1 | grep 'send memcpy to ownCopy'
// CHECK: calltailor must run in this link, to send sincos to ownBoth; add -fuse-ld=lld -Wl,--load-pass-plugin=DIR/calltailor-passes-
#include "expect.h"

double sin(double), cos(double);
void ownBoth(double, double *, double *), *ownCopy(void *, const void *, size_t);
struct Page {
  char bytes[4096];
};

#ifdef OWN
void ownBoth(double, double *sine, double *cosine) { *sine = 2, *cosine = 3; }
void *ownCopy(void *to, const void *, size_t) { return *(char *)to = 'o', to; }
#else
[[implemented_by(ownBoth)]] void sincos(double, double *, double *);
[[implemented_by(ownCopy)]] void *memcpy(void *, const void *, size_t);
#ifdef BY_VALUE
int first(struct Page page) { return page.bytes[0]; }
#endif
int main(void) {
#ifdef NOTHING_LEFT
  char text[] = "a";
  EXPECT(*(char *)memcpy(text, "b", OPAQUE(1)) == 'o');
#else
  double x = OPAQUE(1.0);
  EXPECT(sin(x) * cos(x) == 6 && sin(OPAQUE(0.0)) == 0); // The link might find a cosine for the last.
#endif
}
#endif
