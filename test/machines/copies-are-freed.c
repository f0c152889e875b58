// The copies of code that was released give their memory back, although they leave by jumps.
// RUN: %cc -O2 %s %jit -o %t && env CALLTAILOR_JIT=hot=1 %t
#include "guest.h"

#include <string.h>

static long codeKiB(void) {
  FILE *maps = fopen("/proc/self/smaps", "r");
  long total = 0, part = 0;
  char line[1000], rights[5] = "";
  while (fgets(line, sizeof line, maps))
    if (sscanf(line, "%*x-%*x %4s", rights) != 1 && rights[2] == 'x' && sscanf(line, "Anonymous: %ld", &part) == 1)
      total += part;
  fclose(maps);
  return total;
}

int main(void) {
  long before = 0;
  for (int round = 0; round < 600; ++round) {
    struct Thread thread = {{CODE(Add, round, Again, 4, Return, 0)}};
    heat(&thread);
    calltailor_release(thread.functions[0]);
    before = round == 500 ? codeKiB() : before;
  }
  EXPECT(before > 0 && codeKiB() - before < 100);
}
