// The macro declares a function that no header has, and rejects another type than the header's.
// RUN: %cc -O2 -Werror -S %s -o - | grep ownLength
// RUN: not %cc -DWRONG -c %s -o %t.o 2>&1 | FileCheck %s
#include <calltailor/attributes.h>

unsigned long ownLength(const char *);
#ifdef WRONG
int measure(int);
// CHECK: :[[#@LINE+1]]:1: error: 'measure' is declared with type 'int (int)', not 'unsigned long (const char *)'
CALLTAILOR_IMPLEMENT_LIBC(unsigned long, measure, (const char *), ownLength);
#else
CALLTAILOR_IMPLEMENT_LIBC(unsigned long, strlen, (const char *), ownLength);
unsigned long use(const char *text) { return strlen(text); }
#endif
