// In a copy the variable arguments are fixed ones, on each ABI that is known, also beyond the registers.
// RUN: %cc -O2 -g %s -o %t && %t
// RUN: for t in x86_64-linux-gnu x86_64-windows-msvc aarch64-linux-gnu arm64-apple-macos i686-linux-gnu \
// RUN:     thumbv7em-none-eabihf riscv32 riscv64; do \
// RUN:   %cc --target=$t -O2 -S -emit-llvm %s -o - | FileCheck %s --implicit-check-not=va_start --implicit-check-not=alloca || exit 1; done
// CHECK: define {{.*}}@sum.tailored
#include <stdarg.h>

static double next(int letter, va_list *list) {
  return letter == 'd' ? va_arg(*list, double) : letter == 'l' ? va_arg(*list, long long) : va_arg(*list, int);
}
__attribute__((noinline)) static double sum([[always_specialize]] const char *kinds, ...) {
  va_list list, again;
  va_start(list, kinds);
  va_copy(again, list);
  double total = next(*kinds, &again);
  for (; *kinds; ++kinds)
    total = 2 * total + next(*kinds, &list);
  va_end(again);
  va_end(list);
  return total;
}
int main(int one, char **) {
  long long wide = one;
  double real = one;
  return sum("il", one, wide) != 7 || sum("idldidldidldidldid", one, real, wide, real, one, real, wide, real, one, real,
                                          wide, real, one, real, wide, real, one, real) != (1 << 19) - 1;
}
