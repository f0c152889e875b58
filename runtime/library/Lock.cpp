#include "runtime/library/Lock.h"

#include <cerrno>
#include <csignal>
#include <initializer_list>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace calltailor::jit {

static pthread_mutex_t Mutex = PTHREAD_MUTEX_INITIALIZER;
/// A signal handler, or another handler of fork, may call back in.
[[gnu::tls_model("initial-exec")]] static __thread volatile bool IsInside,
    IsForking;

Lock::Lock(Manner How) : Error(errno) {
  if (IsInside)
    return;
  if (How != Waits) {
    uint64_t Blocked = UINT64_MAX;
    for (int Fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGSYS, SIGTRAP})
      Blocked &= ~(uint64_t(1) << (Fault - 1));
    // The C library's function would leave cancellation on.
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &Blocked, &Mask, sizeof Mask);
    IsMasked = true;
  }
  IsInside = true;
  IsInside = IsHeld = (How == Tries ? pthread_mutex_trylock(&Mutex)
                                    : pthread_mutex_lock(&Mutex)) == 0;
}

Lock::~Lock() {
  if (IsHeld) {
    pthread_mutex_unlock(&Mutex);
    IsInside = false;
  }
  if (IsMasked)
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &Mask, nullptr, sizeof Mask);
  errno = Error;
}

static void (*SettleForFork)();

static void beforeFork() {
  if (IsInside)
    return;
  IsInside = IsForking = true;
  pthread_mutex_lock(&Mutex);
  SettleForFork();
}

static void afterFork() {
  if (!IsForking)
    return;
  pthread_mutex_unlock(&Mutex);
  IsInside = IsForking = false;
}

void Lock::guardForks(void (*Settle)()) {
  SettleForFork = Settle;
  pthread_atfork(beforeFork, afterFork, afterFork);
}

} // namespace calltailor::jit
