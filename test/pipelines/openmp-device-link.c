// OpenMP device code for AMDGPU is optimized again at its link, so must_specialize across files is judged there.
// RUN: %cc -O2 -flto -fopenmp --offload-arch=gfx90a -nogpulib -nogpuinc -c %s -o %t.o %says "'scaled' not specialized: its body is in another file, so the link decides"
#pragma omp declare target
int scaled(int value, [[must_specialize]] int factor);
#pragma omp end declare target

void run(int *data) {
#pragma omp target map(data[ : 1])
  data[0] = scaled(data[0], 3);
}
