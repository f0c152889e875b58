// A small array whose length becomes constant still moves into registers.
// RUN: %cc -O2 -S -emit-llvm %s -o - | FileCheck %s --implicit-check-not=alloca
// CHECK: define {{.*}}@mean.tailored
void emit(int);
__attribute__((noinline)) static void mean(const int *from, [[always_specialize]] int count) {
  int sum = 0;
  {
    int squares[count];
    for (int i = 0; i < count; ++i)
      squares[i] = from[i] * from[i];
    for (int i = 0; i < count; ++i)
      sum += squares[i];
  }
  emit(sum / count);
  emit(sum);
}
void both(const int *from) { mean(from, 3), mean(from, 4); }
