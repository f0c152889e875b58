// One thread calls a marked function under the program's lock. Another loads a module whose constructor takes that lock
// to register itself. Without the mark that cannot deadlock, so with it it must not.
// RUN: %cc -O2 -fPIC -shared -DMODULE %s -o %t.so
// RUN: %cc -O2 -pthread -rdynamic %s %jit -o %t && env CALLTAILOR_JIT=off timeout 20 %t %t.so && timeout 20 %t %t.so
#include "expect.h"
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>

void registerModule(void);

#ifdef MODULE
__attribute__((constructor)) static void start() { registerModule(); }
#else
static pthread_mutex_t registry = PTHREAD_MUTEX_INITIALIZER;
static sem_t loading;

void registerModule() {
  sem_post(&loading);
  pthread_mutex_lock(&registry);
  pthread_mutex_unlock(&registry);
}
static void *load(void *path) { return dlopen(path, RTLD_NOW); }

NOINLINE static unsigned bucket(unsigned hash, [[jit_specialize]] unsigned size) { return hash % size; }

int main(int, char **arguments) {
  sem_init(&loading, 0, 0);
  pthread_t loader;
  pthread_mutex_lock(&registry);
  pthread_create(&loader, nullptr, load, arguments[1]);
  sem_wait(&loading);
  for (int call = 0; call < 5000000; ++call)
    EXPECT(bucket(OPAQUE(100u), OPAQUE(7u)) == 2);
  pthread_mutex_unlock(&registry);
  pthread_join(loader, nullptr);
}
#endif
