// The bitcode beside this file has version 1 of the IR marks, and is never made again. With the plugin of commit 52d5aa8:
//   clang-19 -std=gnu2x -O2 -flto=KIND -fplugin=calltailor-19.so -fplugin-arg-calltailor-max-clones=50 -c library.c -o KIND.bc
__attribute__((noinline)) int scale(int x, [[must_specialize]] int by) {
  return __builtin_constant_p(by) ? x * by : -x * by;
}
__attribute__((noinline)) int average(int sum, [[always_specialize(2, 4)]] int count) {
  return __builtin_constant_p(count) ? sum / count : -sum / count;
}
int triple(int x) { return scale(x, 3); }
static int fastHalf(int x) { return x >> 1; }
[[implemented_by(fastHalf)]] int half(int x) { return -x; }
