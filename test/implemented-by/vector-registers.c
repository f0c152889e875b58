// Without AVX a 256-bit result comes back in two registers, and with it in one. The IR type is the same.
// RUN: not %cc -O2 -DSCALAR -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=SCALAR
// RUN: %cc -O2 -S %s -o - -Rpass-missed=calltailor 2>&1 | FileCheck %s --implicit-check-not='call{{.*}}widen4'
// SCALAR: error: {{.*}}'wideSplat', which has target features that put its vectors in other registers
// CHECK: 'widen4' not used: with the target features of this function, its vectors are not passed in vector registers
typedef double Doubles __attribute__((vector_size(32)));
typedef float Floats __attribute__((vector_size(16)));
#ifdef SCALAR
__attribute__((target("avx"))) Doubles wideSplat(double);
[[implemented_by(wideSplat)]] Doubles splat(double);
void fill(Doubles *to) { *to = splat(1); }
#else
double widen1(float);
Doubles widen4(Floats);
__attribute__((const, implemented_by(widen1, widen4))) double widen(float);
__attribute__((target("avx2"))) void all(double *restrict to, const float *from) {
  for (int i = 0; i < 64; ++i)
    to[i] = widen(from[i]);
}
#endif
