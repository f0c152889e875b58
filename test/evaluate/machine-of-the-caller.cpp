// The cursor is a member of the caller's object, whose methods move it and may throw.
// RUN: %cxx -O2 -g %s -o %t && %t
#include "expect.h"

static int interpreted, destroyed;

struct Guard {
  ~Guard() { ++destroyed; }
};
struct Reader {
  const char *at;
  int total;
  NOINLINE int next() { return *at++; }
  NOINLINE void divide(int by) {
    Guard guard;
    if (by == 0)
      throw next();
    total /= by;
  }
};
NOINLINE static int run([[always_specialize]] Reader &reader, int x) {
  while (int letter = reader.next()) {
    interpreted += !FOLDED(letter);
    try {
      letter == '/' ? reader.divide(x) : void(reader.total += letter - '0');
    } catch (int skipped) {
      return -skipped;
    }
  }
  return reader.total;
}
int main() {
  Reader first{"99/1", 0}, second{"8/a", 0};
  EXPECT(run(first, OPAQUE(3)) == 7 && run(second, OPAQUE(0)) == -'a');
  EXPECT(interpreted == 0 && destroyed == 2 && *second.at == 0);
}
