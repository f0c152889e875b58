// A setting through a kernel's address reaches its variants. After an escape, only the general one runs.
// RUN: %launch -O3 %s -o %t -Rpass-missed=calltailor 2>&1 | FileCheck %s && %t
// RUN: %launch -O0 %s -o %t && %t
// CHECK-DAG: 'asked(int)' runs only its general kernel: its address goes to 'hipGetFuncBySymbol', and what is set or asked there might not hold for another kernel
// CHECK-DAG: 'stored(int)' runs only its general kernel: its address goes to code that cannot be seen here
#include "launch.h"

#define LISTED(name)                                                                                                   \
  __global__ void name([[always_specialize(2, 4)]] int n) { asm volatile("" ::"s"(n)); }
LISTED(first)
LISTED(second)
LISTED(tabled)
LISTED(asked)
LISTED(stored)
LISTED(wrapped)
LISTED(collected)
LISTED(boxed)

using Address = void (*)(int);
Address forOthers;
__attribute__((used, section("kernel_table"))) static Address entry = collected;
NOINLINE static void raise(const Address &kernel, int limit) { hipFuncSetAttribute((const void *)kernel, 8, limit); }
template <class K> NOINLINE void raiseInAnyFile(K kernel) { hipFuncSetAttribute((const void *)kernel, 8, 500); }
__attribute__((weak)) void raiseBoxed(Address *box) { hipFuncSetAttribute((const void *)*OPAQUE(box), 8, 600); }

int main() {
  raiseBoxed(new Address(boxed));
  EXPECT(PICKED(boxed<<<1, 1>>>(OPAQUE(2)))->attribute == 600 && !IS_VARIANT((void)0));

  raise(OPAQUE(1) ? first : second, 100);
  EXPECT(IS_VARIANT(first<<<1, 1>>>(OPAQUE(4))) && launched->attribute == 100);
  EXPECT(IS_VARIANT(second<<<1, 1>>>(OPAQUE(4))) && launched->attribute == 0);

  static const Address table[] = {second, tabled};
  raise(table[OPAQUE(1)], 200);
  EXPECT(IS_VARIANT(table[OPAQUE(1)]<<<1, 1>>>(OPAQUE(2))) && launched->attribute == 200);
  int n = OPAQUE(2);
  void *arguments[] = {&n};
  EXPECT(IS_VARIANT(hipLaunchKernel((const void *)first, 1, 1, arguments, 0, nullptr)) && launched->attribute == 100);

  hipGetFuncBySymbol(&launched, (const void *)asked);
  EXPECT(!IS_VARIANT(asked<<<1, 1>>>(OPAQUE(2))));
  EXPECT(!IS_VARIANT(collected<<<1, 1>>>(OPAQUE(2))));
  forOthers = stored;
  raise(OPAQUE(forOthers), 300);
  EXPECT(PICKED(stored<<<1, 1>>>(OPAQUE(2)))->attribute == 300);
  raiseInAnyFile(wrapped);
  raiseInAnyFile(OPAQUE(Address(stored)));
  EXPECT(IS_VARIANT(wrapped<<<1, 1>>>(OPAQUE(2))) && launched->attribute == 500);
}
