// The attribute lands on the IR arguments that carry the parameter, on each target.
// RUN: %cxx -O0 -S -emit-llvm %s -o - --target=x86_64-linux-gnu | FileCheck %s --check-prefixes=CHECK,SPLIT
// RUN: %cxx -O0 -S -emit-llvm %s -o - --target=aarch64-apple-macos | FileCheck %s
// RUN: %cxx -O0 -S -emit-llvm %s -o - --target=x86_64-windows-msvc | FileCheck %s
// RUN: %cxx -O2 -g -c %s -o %t.o --target=aarch64-apple-macos && llvm-nm %t.o | grep tailored
// RUN: %cxx -O2 -g -c %s -o %t.o --target=x86_64-windows-msvc && llvm-nm %t.o | grep tailored
// RUN: %cxx -O2 -g -c %s -o %t.o --target=riscv32-elf && llvm-nm %t.o | grep tailored
struct Empty {};
struct Two {
  long long a;
  double b;
};
struct Big {
  long long words[8];
};
extern "C" {
// CHECK: define {{.*}}@shifted(ptr {{[^"]*}}sret{{[^"]*}} i32 noundef "alwaysspecialize" "calltailor-name"="n" %{{[^"]*}})
Big shifted(Empty, Two, [[always_specialize]] int n, int) { return {{n}}; }
// SPLIT: define {{.*}}@split(i32 noundef %0, i64 "alwaysspecialize" {{.*}}, double "alwaysspecialize" {{.*}}, i32 noundef %3)
double split(int, [[always_specialize]] Two two, int) { return two.b; }
// CHECK: declare {{.*}}@elsewhere({{[^"]*}}, i32 noundef "alwaysspecialize" "calltailor-name"="mode")
int elsewhere(Two, [[always_specialize]] int mode);
__attribute__((noinline)) inline int shared(int x, [[always_specialize]] int by) { return x / by; }
int user(int x) { return elsewhere({}, 1) + shared(x, 7); }
}
