// Bytes of a local object that the callee never reads do not end up in the object file (plain Clang: 2 KB).
// RUN: %cc -O0 -c %s -o %t.o && test $(wc -c < %t.o) -lt 200000
// RUN: %cc -O0 -c %s -o %t.o %says "'modeOf' specialized"
struct Job {
  int mode;
  char scratch[500000];
};
static int modeOf([[always_specialize]] const struct Job *job) { return job->mode; }
#define CALL(n)                                                                                                        \
  job.mode = n;                                                                                                        \
  sum += modeOf(&job);
int all(void) {
  struct Job job;
  int sum = 0;
  CALL(0) CALL(1) CALL(2) CALL(3) CALL(4) CALL(5) CALL(6) CALL(7) CALL(8) CALL(9) return sum;
}
