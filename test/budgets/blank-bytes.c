// A large object that is mostly zero or unset is not stored for each copy, though it is read at run-time places.
// RUN: %cc -O2 %s -o %t && %t && test $(wc -c < %t) -lt 100000
#include "expect.h"
#include <string.h>

struct Job {
  int mode, unused;
  char name[8], scratch[200000];
};
NOINLINE static int peek([[always_specialize]] const struct Job *job, char *name, int at) {
  memcpy(name, job->name, 8);
  return FOLDED(job->mode) && FOLDED(job->unused) ? job->mode + job->scratch[at] : -1;
}
NOINLINE static int pick([[must_specialize]] const int *table, int at) { return table[at]; }
int main(void) {
  int zeros[300] = {};
  EXPECT(pick(zeros, OPAQUE(7)) == 0);
  char name[8];
  struct Job job = {};
  job.mode = 1, job.name[0] = 'a';
  EXPECT(peek(&job, name, OPAQUE(5)) == 1 && name[0] == 'a');
  job.mode = 2, job.scratch[5] = 7;
  EXPECT(peek(&job, name, OPAQUE(5)) == 9);
}
