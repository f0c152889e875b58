// LLVM spares some functions by their names. It must spare their copies, and those of their helpers.
// RUN: %cc -O2 -S -emit-llvm %s -o - | FileCheck %s --implicit-check-not='call {{.*}}@{{(llvm.memcpy|calloc\(|puts)}}'
// CHECK: define {{.*}}@memcpy(
// CHECK: define {{.*}}@calloc.tailored
#include <stddef.h>

int printf(const char *, ...);
void *malloc(size_t), *memset(void *, int, size_t);
static void move(char *restrict to, const char *restrict from, size_t size, [[always_specialize]] size_t stride) {
  for (size_t i = 0; i < size; ++i)
    to[i * stride] = from[i * stride];
}
void *memcpy(void *restrict to, const void *restrict from, size_t size) { return move(to, from, size, 1), to; }
__attribute__((noinline)) void *calloc([[always_specialize(1)]] size_t count, size_t size) {
  void *block = malloc(count * size);
  return block ? memset(block, 0, count * size) : 0;
}
__attribute__((noinline)) static void say([[always_specialize]] const char *format, const char *text) {
  printf(format, text);
}
int puts(const char *text) { return say("%s\n", text), 0; }
