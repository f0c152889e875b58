// Exports.cpp: the ways into the library: the functions of <calltailor/jit.h>,
// the look-up, and the handlers for fork and exit.
// Invariant: none of them changes errno, throws, or is a cancellation point.
#include "runtime/library/Runtime.h"

#include <calltailor/jit.h>

#include <cerrno>
#include <pthread.h>
#include <unistd.h>

using namespace calltailor::jit;

static void stopCompiling();

/// It is never destroyed, since destructors and other threads may still call.
static Runtime &runtime() {
  static auto *const Only = new Runtime(stopCompiling);
  return *Only;
}

/// The program's allocator or signal handler may call back in.
[[gnu::tls_model("initial-exec")]] static thread_local bool IsInside = false;

/// Runs \p Work, unless this thread is in the library already.
template <class Function> static void enter(Function Work) {
  if (IsInside)
    return;
  IsInside = true;
  int Error = errno, Cancellation = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &Cancellation);
  try {
    Work(runtime());
  } catch (const std::bad_alloc &) { // NOLINT(bugprone-empty-catch)
    // The caller keeps the result that stands for a failure.
  }
  pthread_setcancelstate(Cancellation, nullptr);
  errno = Error;
  IsInside = false;
}

template <class Function> static void enterLocked(Function Work) {
  enter([&](Runtime &State) {
    Lock Held(State.Mutex);
    Work(State, Held);
  });
}

static void stopCompiling() {
  enterLocked([](Runtime &State, Lock &Held) { State.Turns.stop(Held); });
}

/// The lock is held across the fork, so that the child gets a consistent state.
static thread_local bool IsForking = false;

static void beforeFork() {
  enterLocked([](Runtime &State, Lock &Held) {
    State.Turns.beforeFork(Held);
    Held.release();
    IsForking = true;
  });
  IsInside |= IsForking; // Other handlers may call a marked function.
}

template <bool IsChild> static void afterFork() {
  if (!IsForking)
    return;
  runtime().Turns.afterFork(IsChild);
  runtime().Mutex.unlock();
  IsInside = IsForking = false;
}

[[gnu::constructor]] static void start() {
  enter([](Runtime &) {
    pthread_atfork(beforeFork, afterFork<false>, afterFork<true>);
    // exit destroys its thread's variables before all others, even those that
    // a compile is making at that moment.
    struct ExitWatch {
      ~ExitWatch() { stopCompiling(); }
    };
    if (gettid() == getpid())
      static thread_local ExitWatch Watch;
  });
}

/// Runs \p Work with the arena behind \p Handle, if there is one.
template <class Function>
static void withArena(const calltailor_arena *Handle, Function Work) {
  enterLocked([&](Runtime &State, Lock &Held) {
    if (Arena *Found = State.Memory.arenaAt(Handle))
      Work(State, Held, *Found);
    else if (Handle)
      State.Asked.log("a pointer that is no arena is ignored");
  });
}

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

void *calltailor_jit_look_up(Site *at, const uint64_t *key) {
  void *code = at->General;
  enter([&](Runtime &State) { code = State.lookUp(*at, key); });
  return code;
}

const void *calltailor_freeze(const void *data, size_t size) {
  const void *copy = nullptr;
  enterLocked([&](Runtime &State, Lock &) {
    copy = State.Memory.freezeCopy(data, size);
  });
  return copy;
}

void calltailor_release(const void *frozen) {
  enterLocked([&](Runtime &State, Lock &Held) {
    if (Arena *Found = State.Memory.copyAt(frozen))
      State.release(Held, *Found);
    else if (frozen)
      State.Asked.log("calltailor_release ignores a pointer that "
                      "calltailor_freeze did not give");
  });
}

calltailor_arena *calltailor_arena_create() {
  void *arena = nullptr;
  enterLocked(
      [&](Runtime &State, Lock &) { arena = State.Memory.createArena(); });
  return static_cast<calltailor_arena *>(arena);
}

void *calltailor_arena_allocate(calltailor_arena *arena, size_t size) {
  void *memory = nullptr;
  withArena(arena, [&](Runtime &State, Lock &, Arena &Found) {
    memory = State.Memory.allocate(Found, size);
  });
  return memory;
}

void calltailor_arena_freeze(calltailor_arena *arena) {
  withArena(arena, [](Runtime &State, Lock &, Arena &Found) {
    State.Memory.freeze(Found);
  });
}

void calltailor_arena_release(calltailor_arena *arena) {
  withArena(arena, [](Runtime &State, Lock &Held, Arena &Found) {
    State.release(Held, Found);
  });
}

} // extern "C"
// NOLINTEND(readability-identifier-naming)
