// A field keeps its value when a call is specialized for the object first, and for another argument a round later.
// RUN: %cc -O2 %s -o %t && %t
// RUN: %cc -O2 -c %s -o %t.o %says "'work' specialized"
#include "expect.h"

struct Job {
  int in, out;
};
static int at(const int *table, [[always_specialize]] int i) { return table[i]; }
static int next([[always_specialize]] int x) { return x + 1; }
NOINLINE void work([[always_specialize]] struct Job *job, const int *table, int own, [[always_specialize]] int extra) {
  job->out = (own ? job->in : at(table, 1)) + extra;
}
int table[2] = {5, 6};
int main() {
  struct Job job;
  job.in = 123456;
  work(&job, table, OPAQUE(1), next(1));
  EXPECT(job.out == 123458);
}
