// CALLTAILOR_GENERAL gives its value once, and the call runs the general body.
// RUN: for level in -O0 -O2; do %cc $level -Wall -Werror %s -o %t && %t && \
// RUN:   %cxx -x c++ $level -Wall -Werror %s -o %t && %t || exit 1; done
// RUN: %cc -O2 -c %s -o %t.o -Rpass=calltailor 2>&1 | grep -c "remark: 'first' specialized" | grep -x 2
// RUN: gcc %include -std=gnu2x -O2 -Wall -Wno-comment -Werror -DPLAIN %s -o %t && %t
#include "expect.h"
#define T "a program's own macro"
#include <calltailor/attributes.h>

#ifdef PLAIN
#define MARK CALLTAILOR_SPECIALIZE
#else
#define MARK [[always_specialize]]
#endif
NOINLINE static int first(MARK const char *text, MARK int more) { return *text + more; }

#ifdef __cplusplus
struct Limits {
  static const int most = 4;
};
#endif

int main(void) {
  int calls = 0;
  EXPECT(first("a", 1) == 'b');
  EXPECT(first("b", 2) == 'd');
  EXPECT(first(CALLTAILOR_GENERAL("c"), CALLTAILOR_GENERAL(3)) == 'f');
  EXPECT(first(CALLTAILOR_GENERAL(&"abcd"[3]), CALLTAILOR_GENERAL(++calls)) == 'e' && calls == 1);
  struct {
    int bits : 3;
  } field = {2};
  EXPECT(first(CALLTAILOR_GENERAL("a"), CALLTAILOR_GENERAL(field.bits)) == 'c');
#ifdef __cplusplus
  EXPECT(first(CALLTAILOR_GENERAL("a"), CALLTAILOR_GENERAL(Limits::most)) == 'e');
  EXPECT(&CALLTAILOR_GENERAL(field) == &field && sizeof CALLTAILOR_GENERAL("ab") == 3);
#endif
}
