// Buffers that shared their stack slot in the original still do so when a copy can leave for the fallback.
// UNSUPPORTED: sanitized
// RUN: %cc -O2 %s -o %t %remarks && %t
// CHECK: 'run' {{.*}}pc = "ab
#include "expect.h"
#include <pthread.h>
#include <string.h>
static volatile unsigned port;
NOINLINE static unsigned use(char *begin, char *end) { return memset(begin, 1, end - begin), begin[port & 7]; }
#define HANDLER(k)                                                                                                     \
  case k: {                                                                                                            \
    char buffer[4096];                                                                                                 \
    v = v * (k) + use(buffer, buffer + n);                                                                             \
    port = v >> ((k) % 13);                                                                                            \
    break;                                                                                                             \
  }
#define FOUR(k) HANDLER(k) HANDLER(k + 1) HANDLER(k + 2) HANDLER(k + 3)
#define SIXTEEN(k) FOUR(k) FOUR(k + 4) FOUR(k + 8) FOUR(k + 12)
static const char *volatile elsewhere;
NOINLINE static unsigned run([[always_specialize]] const char *pc, long n, unsigned v) {
  for (;;)
    switch (*pc++) {
    case 0: return v;
    case 1:
      if (elsewhere)
        pc = elsewhere;
      break;
      SIXTEEN(64) SIXTEEN(80) SIXTEEN(96) SIXTEEN(112)
    }
}
static void *work(void *) {
  EXPECT(run("ab\1c", OPAQUE(100), OPAQUE(1)) == ((1 * 97 + 1) * 98 + 1) * 99 + 1);
  return 0;
}
int main(void) {
  pthread_t thread;
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 128 << 10);
  EXPECT(pthread_create(&thread, &small, work, 0) == 0 && pthread_join(thread, 0) == 0);
}
