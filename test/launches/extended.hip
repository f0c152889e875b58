// The extended and cooperative launches pick variants, for listed values and for constants.
// RUN: %launch -O3 %s -o %t && %t
// RUN: %launch -O0 %s -o %t && %t
// DEFINE: %{cuda} = %cuda --cuda-path=%t.none --cuda-feature=+ptx80 -w -O2
// RUN: %{cuda} --cuda-device-only -S %s -o %t.ptx
// RUN: %{cuda} --cuda-host-only -Xclang -fcuda-include-gpubinary -Xclang %t.ptx -Xclang -target-sdk-version=12.0 -c %s -o %t.o
// RUN: clang++ %t.o -o %t && %t
#include "launch.h"

__global__ void thin(int *data, [[always_specialize(2)]] int step) { *data /= step; }

// As NVIDIA's header has it.
template <class... Wanted, class... Given>
static int launchEx(const LaunchConfig *config, void (*kernel)(Wanted...), Given &&...given) {
  return [&](Wanted... coerced) {
    void *arguments[] = {&coerced...};
    return API(LaunchKernelExC)(config, (const void *)kernel, arguments);
  }(static_cast<Given &&>(given)...);
}

int main() {
  int *data = nullptr;
  for (int step = OPAQUE(2); step < 4; ++step) {
    void *arguments[] = {&data, &step};
    const void *kernel = (const void *)thin;
    EXPECT(IS_VARIANT(API(ExtLaunchKernel)(kernel, 1, 64, arguments, 0, nullptr, nullptr, nullptr, 0)) == (step == 2));
    EXPECT(IS_VARIANT(API(LaunchCooperativeKernel)(kernel, 4, 64, arguments, 0, nullptr)) == (step == 2));
    // The variant's blocks would not all be resident.
    EXPECT(!IS_VARIANT(API(LaunchCooperativeKernel)(kernel, 8, 64, arguments, 0, nullptr)) && lastError == 0);
  }

  int seven = 7;
  void *arguments[] = {&data, &seven};
  EXPECT(IS_VARIANT(API(LaunchCooperativeKernel)((const void *)thin, 1, 64, arguments, 0, nullptr)));

  LaunchConfig config = {};
  config.block = 128;
  Kernel *bounded = PICKED(launchEx(&config, thin, data, short(9)));
  config.block = OPAQUE(256);
  EXPECT(IS_VARIANT(launchEx(&config, thin, data, OPAQUE(9))) && launched != bounded && IS_VARIANT(launched = bounded));
  EXPECT(!IS_VARIANT(launchEx(&config, thin, data, OPAQUE(10))));
  capturing = 1;
  EXPECT(!IS_VARIANT(launchEx(&config, thin, data, 9)));
}
