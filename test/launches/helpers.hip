// Constants reach their variants through helpers that are given the kernel. A launch that has none says why.
// RUN: %launch -O3 %s -o %t -Rpass-missed=calltailor 2>&1 | FileCheck %s --implicit-check-not=general && %t
// RUN: %launch -O0 %s -o %t && %t
#include "launch.h"

#include <map>
#include <tuple>
#include <unordered_map>

static __global__ void divide(int *data, [[always_specialize]] int by) { *data /= by; }
static __global__ void multiply(int *data, [[always_specialize]] int by) { *data *= by; }
static __global__ void scale(float *data, [[always_specialize]] float by) { *data *= by; }
template <class T> __global__ void shift(T *data, [[always_specialize]] int by) { *data <<= by; }
__global__ void foreign([[always_specialize(2)]] int by);

template <class K, class... Given> NOINLINE void submit(K kernel, Given &&...given) {
  kernel<<<1, 64>>>(std::forward<Given>(given)...);
}
template <auto kernel> static void submitKnown(int *data, int by) { kernel<<<1, 64>>>(data, by); }
NOINLINE static void twice(void (*kernel)(int *, int), int by) { submit(kernel, nullptr, 2 * by); }

// As AMD's header has it: the array cannot be followed.
template <class... Wanted, class... Given> static void throughTuple(void (*kernel)(Wanted...), Given... given) {
  std::tuple<Wanted...> values(given...);
  void *arguments[sizeof...(Wanted)], **next = arguments;
  std::apply([&](auto &...value) { ((*next++ = &value), ...); }, values);
  hipLaunchKernel((const void *)kernel, 1, 64, arguments, 0, nullptr);
}

template <class Map> NOINLINE static int versionOf(const void *kernel) {
  static Map known;
  if (auto found = known.find(kernel); found != known.end())
    return found->second;
  Attributes asked;
  hipFuncGetAttributes(&asked, kernel);
  known.emplace(kernel, asked.version);
  return asked.version;
}

int main() {
  int *data = nullptr, three = 3;
  EXPECT(IS_VARIANT(submit(divide, data, three)) && IS_VARIANT(submitKnown<divide>(data, 5)));
  EXPECT(IS_VARIANT(twice(divide, 4)) && IS_VARIANT(twice(shift<int>, 3)));
  EXPECT(IS_VARIANT(throughTuple(scale, nullptr, 3)) && IS_VARIANT(throughTuple(divide, data, 11L)));

  void (*chosen)(int *, int);
  if (OPAQUE(1))
    chosen = multiply;
  else
    chosen = divide;
  EXPECT(IS_VARIANT(chosen<<<1, 64>>>(data, 12)));

#ifdef __OPTIMIZE__
  EXPECT((versionOf<std::map<const void *, int>>((const void *)multiply) == 90));
  EXPECT((versionOf<std::unordered_map<const void *, int>>((const void *)multiply) == 90));
#endif
  EXPECT(IS_VARIANT(submit(multiply, data, 13)));

  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} 'divide' not specialized: no constant is found for parameter 'by' at this launch
  submit(divide, data, OPAQUE(4));
  EXPECT(!IS_VARIANT((void)0));
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} 'shift' not specialized: its address is not followed from here to a launch; give parameter 'by' a value list
  EXPECT((const void *)shift<long> != (const void *)shift<int>);
}

[[maybe_unused]] static void elsewhere() {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} 'foreign' not specialized: it is defined in another file; put the value in its list
  [](auto kernel) { kernel<<<1, 1>>>(3); }(foreign);
}
