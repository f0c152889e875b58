// The header's own definitions of bzero and its kin keep their checks. What cannot keep one gets a warning.
// RUN: %cc -O2 -D_FORTIFY_SOURCE=2 %s -o %t 2>&1 | FileCheck %s && %t
// RUN: not --crash %t 1 && not --crash %t 1 2 && not --crash %t 1 2 3
// CHECK-DAG: warning: 'longjmp' is not served: _FORTIFY_SOURCE has renamed it
// CHECK-DAG: warning: a call of 'vprintf' in 'show' does not reach 'ownPrint'
#define _GNU_SOURCE
#include "expect.h"
#include <calltailor/attributes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

static volatile int calls;
static void ownZero(void *, size_t) { ++calls; }
static void *ownAppend(void *to, const void *, size_t) { return ++calls, to; }
int ownPrint(const char *, va_list) { return 0; }
void ownJump(jmp_buf, int);
CALLTAILOR_IMPLEMENT_LIBC(void, bzero, (void *, size_t), ownZero);
CALLTAILOR_IMPLEMENT_LIBC(void, explicit_bzero, (void *, size_t), ownZero);
CALLTAILOR_IMPLEMENT_LIBC(void *, mempcpy, (void *, const void *, size_t), ownAppend);
CALLTAILOR_IMPLEMENT_LIBC(int, vprintf, (const char *, va_list), ownPrint);
CALLTAILOR_IMPLEMENT_LIBC(void, longjmp, (jmp_buf, int), ownJump);

int show(const char *format, va_list rest) { return vprintf(format, rest); }
char target[10], source[20];
int main(int count, char **) {
  bzero(target, count == 2 ? 11 : 10);
  explicit_bzero(target, count == 3 ? 11 : 10);
  mempcpy(target, source, count == 4 ? 11 : 10);
  EXPECT(calls == 3);
}
