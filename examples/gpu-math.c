// The AMDGPU back end cannot select f64 sin or pow. Two declarations send them to ROCm's device library.
//   clang-22 -O2 --target=amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -fplugin=calltailor-22.so -S gpu-math.c
#include <calltailor/attributes.h>

double __ocml_sin_f64(double), __ocml_pow_f64(double, double);
CALLTAILOR_IMPLEMENT_LIBC(double, sin, (double), __ocml_sin_f64);
CALLTAILOR_IMPLEMENT_LIBC(double, pow, (double, double), __ocml_pow_f64);

double chirp(double time, double exponent) { return __builtin_sin(__builtin_pow(time, exponent)); }
