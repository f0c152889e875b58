// A helper that only the back end calls reaches its implementation, and that can still use the original.
// DEFINE: %{both} = %cc -Werror -c %s -o %t.a.o $FLAGS && %cc -Werror -DOTHER -c %s -o %t.b.o $FLAGS
// RUN: FLAGS=-O2; %{both} && clang %t.a.o %t.b.o -o %t && timeout 5 %t
// RUN: FLAGS="-O0 -g -fPIC"; %{both} && clang %t.a.o %t.b.o -o %t && timeout 5 %t
// RUN: FLAGS="-O2 -flto"; %{both} && %link -O2 %t.a.o %t.b.o -o %t && timeout 5 %t
// RUN: clang -O2 -fuse-ld=lld %t.a.o %t.b.o -o %t && timeout 5 %t
// RUN: FLAGS="-O2 -flto=thin"; %{both} && %link -O2 %t.a.o %t.b.o -o %t && timeout 5 %t
// RUN: %cc -Werror -O2 -DOTHER -DTOGETHER %s -o %t && timeout 5 %t
// RUN: %cc -Werror -O0 -DOTHER -DTOGETHER %s -o %t && timeout 5 %t
#include "expect.h"

typedef unsigned __int128 Wide;
extern volatile int calls;
Wide countedDivide(Wide, Wide), countedRest(Wide, Wide);
// NOLINTBEGIN(bugprone-reserved-identifier)
[[implemented_by(countedDivide)]] Wide __udivti3(Wide, Wide);
[[implemented_by(countedRest)]] Wide __umodti3(Wide, Wide);
// NOLINTEND(bugprone-reserved-identifier)

#ifdef OTHER
volatile int calls;
Wide countedDivide(Wide a, Wide b) { return ++calls, __udivti3(a, b); }
Wide countedRest(Wide a, Wide b) { return ++calls, a % b; }
#endif
#if !defined(OTHER) || defined(TOGETHER)
int main(void) {
  Wide large = (Wide)1 << 100 | 5;
  EXPECT(OPAQUE(large) / OPAQUE((Wide)1 << 90) == 1024 && calls == 1);
  EXPECT(OPAQUE(large) % OPAQUE((Wide)1 << 90) == 5 && calls == 2);
}
#endif
