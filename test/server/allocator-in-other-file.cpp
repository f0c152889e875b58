// The allocator, in one file, calls a marked helper in another while it holds its lock. That must not deadlock.
// RUN: %cxx -O2 -c -DHELPER %s -o %t.o
// RUN: %cxx -O2 %s %t.o %jit -o %t && timeout 10 %t && env CALLTAILOR_JIT=eager timeout 20 %t
#include "expect.h"
#include <pthread.h>

size_t roundUp(size_t size, size_t unit);

#ifdef HELPER
size_t roundUp(size_t size, [[jit_specialize]] size_t unit) { return (size + unit - 1) / unit * unit; }
#else
static pthread_mutex_t heap = PTHREAD_MUTEX_INITIALIZER;
static volatile size_t granule = 48;
void *operator new(size_t size) {
  pthread_mutex_lock(&heap);
  void *memory = malloc(roundUp(size, granule));
  pthread_mutex_unlock(&heap);
  return memory;
}
void operator delete(void *memory) noexcept { free(memory); }
void operator delete(void *memory, size_t) noexcept { free(memory); }

int main() {
  for (int turn = 0; turn < 1000000; ++turn)
    delete OPAQUE(new int);
}
#endif
