// The back end of distributed ThinLTO gives the program that a local link gives.
// DEFINE: %{back-end} = clang -O2 -c -x ir -fplugin=%build/lib/calltailor-thinlto-%llvm.so
// REQUIRES: !sanitized
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %cc -O2 -g -flto=thin -c %s -o main.o && %cc -O2 -g -flto=thin -c -DLIBRARY %s -o library.o
// RUN: %cc -O2 -flto=thin -c -DUNUSED %s -o unused.o
// RUN: %link -O2 -flto=thin main.o library.o -o local && ./local
// RUN: clang -O2 -flto=thin -fuse-ld=lld -Wl,--thinlto-index-only main.o library.o -Wl,--start-lib unused.o -Wl,--end-lib
// RUN: for name in main library unused; do %{back-end} $name.o -fthinlto-index=$name.o.thinlto.bc -o $name.native.o || exit 1; done
// RUN: clang -fuse-ld=lld main.native.o library.native.o -o distributed && ./distributed
// RUN: clang -fuse-ld=lld main.native.o library.native.o unused.native.o -o with-unused
// RUN: diff <(llvm-objdump -d local | tail -n+3) <(llvm-objdump -d distributed | tail -n+3)
//
// RUN: not %{back-end} main.o -o wrong.o 2>&1 | grep 'main.o: calltailor-thinlto is only for a compile with -fthinlto-index='
// RUN: not %{back-end} main.o -fthinlto-index=missing.bc -o wrong.o 2>&1 | grep 'error: main.o: .*No such file'
// RUN: cp %build/lib/calltailor-thinlto-%llvm.so . && not clang -O2 -c -x ir -fplugin=./calltailor-thinlto-%llvm.so main.o \
// RUN:   -fthinlto-index=main.o.thinlto.bc -o wrong.o 2>&1 | grep 'error: main.o: .* needs ./calltailor-passes-.* beside it'
#include "expect.h"

int count([[always_specialize]] const char *text, int letter);

#if defined(LIBRARY)
NOINLINE static int walk(const char *text, int letter) {
  int found = FOLDED(*text) ? 100 : 0;
  for (; *text; ++text)
    found += *text == letter;
  return found;
}
NOINLINE int count(const char *text, int letter) { return walk(text, letter); }
#elif defined(UNUSED)
int main(void) { return 1; }
#else
int main(void) { EXPECT(count("banana", OPAQUE('a')) == 103 && count("bread", OPAQUE('a')) == 101); }
#endif
