// An implementation reaches the original through an address that it hands on, and nobody else does.
// RUN: %cxx -c -DOTHER %s -o %t.o
// RUN: %cxx -O0 %s %t.o -o %t && %t
// RUN: %cxx -O2 %s %t.o -o %t && %t
#include "expect.h"
#include <functional>

struct Job {
  int (*work)(int);
  int input;
};
int runJob(Job *job);
#ifdef OTHER
int runJob(Job *job) { return job->work(job->input); }
#else
int twice(int);
static int loud(int x) {
  Job job = {twice, x};
  std::function<int(int)> wrapped = twice;
  return job.work == twice ? runJob(&job) + wrapped(x) + 1000 : -1;
}
[[implemented_by(loud)]] int twice(int x) { return x + x; }
int main() {
  std::function<int(int)> wrapped = twice;
  EXPECT(twice(OPAQUE(1)) == 1004 && wrapped(2) == 1008);
}
#endif
