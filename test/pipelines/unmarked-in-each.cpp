// A file without marks is untouched in each kind of compile.
// UNSUPPORTED: checked
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: for flags in -save-temps '-flto -ffat-lto-objects' '-flto=thin -O0' -O1 \
// RUN:     '-fopenmp=libomp -fopenmp-targets=amdgcn-amd-amdhsa --offload-arch=gfx90a -nogpulib -nogpuinc --offload-host-only'; do \
// RUN:   clang++ -std=c++20 -O2 $flags -c %s -o plain.o && %cxx -O2 $flags -c %s -o plugin.o && cmp plain.o plugin.o || exit 1; done
void emit(int);
static void each(int count) {
#pragma nounroll
  for (int i = 0; i < count; ++i)
    emit(i);
}
[[gnu::flatten]] void all(int count) { each(count), each(3); }
