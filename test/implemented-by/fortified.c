// Under _FORTIFY_SOURCE a call reaches the implementation, and one that overflows is still stopped.
// RUN: %cc -O2 -D_FORTIFY_SOURCE=2 %s -o %t 2>&1 | FileCheck %s && %t
// RUN: not --crash %t copy 2>&1 | grep 'buffer overflow' && not --crash %t text more 2>&1 | grep 'buffer overflow'
// RUN: %cxx -O2 -D_FORTIFY_SOURCE=3 -w -x c++ %s -o %t && %t && not --crash %t copy
#include "expect.h"
#include <calltailor/attributes.h>
#include <string.h>

static volatile int calls;
static void *ownCopy(void *to, const void *from, size_t size) { return ++calls, memcpy(to, from, size); }
static char *ownAppend(char *to, const char *from) { return ++calls, strcat(to, from); }
static int ownPrint(const char *, ...) { return 0; }
CALLTAILOR_IMPLEMENT_LIBC(void *, memcpy, (void *, const void *, size_t), ownCopy);
CALLTAILOR_IMPLEMENT_LIBC(char *, strcat, (char *, const char *), ownAppend);
// CHECK: :[[#@LINE+1]]:1: warning: a call of 'printf' in 'main' does not reach 'ownPrint{{.*}}': _FORTIFY_SOURCE has made it a call of '__printf_chk', whose check cannot be kept; build with -U_FORTIFY_SOURCE
CALLTAILOR_IMPLEMENT_LIBC(int, printf, (const char *, ...), ownPrint);

char target[300], source[400], word[6];
int main(int count, char **) {
  memcpy(target, source, count == 2 ? 301 : 300);
  memcpy(OPAQUE(&target[0]), source, OPAQUE(200));
  strcat(strcat(word, OPAQUE(&"ab"[0])), OPAQUE(&"c"[0]));
  strcat(word, count == 3 ? "def" : OPAQUE(&"de"[0]));
  printf("%d\n", calls);
  EXPECT(calls == 5 && strcmp(word, "abcde") == 0);
}
