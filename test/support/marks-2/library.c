// The bitcode beside this file has version 2 of the IR marks, and is never made again. With the plugin of commit a4f9471:
//   clang-19 -std=gnu2x -O2 -flto=KIND -fplugin=calltailor-19.so -c library.c -o KIND.bc
__attribute__((noinline)) int scale(int x, [[must_specialize]] int by) {
  return __builtin_constant_p(by) ? x * by : -x * by;
}
__attribute__((noinline)) int average(int sum, [[always_specialize(2, 4)]] int count) {
  return __builtin_constant_p(count) ? sum / count : -sum / count;
}
int triple(int x) { return scale(x, 3); }
static int fastHalf(int x) { return x >> 1; }
[[implemented_by(fastHalf)]] int half(int x) { return -x; }

// It has its test for run-time copies already.
__attribute__((noinline)) int shift(int x, [[jit_specialize]] int by) {
  return __builtin_constant_p(by) ? x << by : -(x << by);
}

// Only the back end calls this one.
int divisions;
static unsigned __int128 countedDivide(unsigned __int128 a, unsigned __int128 b) {
  return ++divisions, (unsigned long)a / (unsigned long)b;
}
[[implemented_by(countedDivide)]] unsigned __int128 __udivti3(unsigned __int128, unsigned __int128);
unsigned long quotient(unsigned __int128 a, unsigned __int128 b) { return a / b; }
