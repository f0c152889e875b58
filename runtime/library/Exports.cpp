// Exports.cpp: the ways into the library: the functions of <calltailor/jit.h>,
// and those that compiled code calls.
// Invariant: none of them changes errno, throws, or is a cancellation point.
#include "runtime/library/Lock.h"
#include "runtime/library/Log.h"
#include "runtime/library/Runtime.h"

#include <calltailor/jit.h>

#include <cstdlib>

using namespace calltailor::jit;

/// It needs no constructor, and lies in pages that are not read from the file.
alignas(Runtime) static char Storage[sizeof(Runtime)];
static Runtime *State;
static char Environment[PATH_MAX + 200];

static bool applySettings(std::string_view Text, const char *From, bool Warns) {
  std::string_view Unknown = State->Wishes.apply(Text);
  if (!Unknown.empty() && Warns)
    writeLine("%s has '%.*s'; its words are off, eager, hot=N, log, perf, "
              "dump=DIR, max-seconds=N and max-megabytes=N",
              From, static_cast<int>(Unknown.size()), Unknown.data());
  return Unknown.empty();
}

[[gnu::constructor]] static void startLibrary() {
  Lock Held(Lock::Waits);
  State = new (Storage) Runtime;
  if (const char *Given = secure_getenv("CALLTAILOR_JIT"))
    std::snprintf(Environment, sizeof Environment, "%s", Given);
  applySettings(Environment, "CALLTAILOR_JIT", /*Warns=*/true);
  State->Process.locate();
  Lock::guardForks([] { State->Process.awaitStart(); });
}

/// Runs \p Work with the arena behind \p Handle, if there is one.
template <class Function>
static void withArena(calltailor_arena *Handle, Function Work) {
  Lock Held(Lock::Waits);
  if (Arena *Found = Held ? FrozenMemory::arenaAt(Handle) : nullptr)
    Work(*Found);
  else if (Held && Handle && State->Wishes.Logs)
    writeLine("an arena that was released is ignored");
}

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

// An ifunc's resolver or a preinit function may call before the constructor.
void *calltailor_jit_look_up(Site *at, uint64_t *key) {
  return State ? State->lookUp(*at, key) : at->General;
}

void *calltailor_jit_poll(Site *at, uint64_t *key, Site *rest,
                          uint64_t *rest_key, Progress *call) {
  return State ? State->poll(*at, key, rest, rest_key, *call) : nullptr;
}

void *calltailor_jit_enter(Machine *in, uint64_t *key) {
  return State ? State->enter(*in, key) : in->General;
}

void calltailor_jit_record(uint64_t context, uint32_t event, uint64_t value,
                           Machine *in) {
  State->record(*in, context, event, value);
}

int calltailor_jit_start(const char *settings) {
  bool IsKnown = false;
  {
    Lock Held(Lock::WaitsMasked);
    if (!Held)
      return -1;
    IsKnown =
        applySettings(settings ? settings : "", "calltailor_jit_start", false);
    applySettings(Environment, "CALLTAILOR_JIT", /*Warns=*/false);
    if (!IsKnown && State->Wishes.Logs)
      writeLine("calltailor_jit_start does not know all of '%s'", settings);
    startCountdown(0);
    if (State->Wishes.Mode == Settings::Policy::Off)
      return IsKnown ? 0 : -1;
    State->Store.dropUnloadedSites(/*MayRead=*/true);
    State->startForGood();
  }
  State->wait();
  Lock Held(Lock::Waits);
  if (State->failure() && State->Wishes.Logs)
    writeLine("%s", State->failure());
  return IsKnown && !State->failure() ? 0 : -1;
}

void calltailor_jit_wait() { State->wait(); }

const void *calltailor_freeze(const void *data, size_t size) {
  Lock Held(Lock::Waits);
  return Held ? State->Memory.freezeCopy(data, size) : nullptr;
}

void calltailor_release(const void *frozen) {
  Lock Held(Lock::Waits);
  if (FrozenObject *Found = Held ? State->Memory.copyAt(frozen) : nullptr) {
    State->Store.forget(*Found);
    State->Memory.releaseCopy(frozen);
  } else if (Held && frozen && State->Wishes.Logs) {
    writeLine("calltailor_release ignores a pointer that calltailor_freeze did "
              "not give");
  }
}

calltailor_arena *calltailor_arena_create() {
  Lock Held(Lock::Waits);
  return reinterpret_cast<calltailor_arena *>(Held ? State->Memory.createArena()
                                                   : nullptr);
}

void *calltailor_arena_allocate(calltailor_arena *arena, size_t size) {
  void *memory = nullptr;
  withArena(arena, [&](Arena &Found) {
    memory = State->Memory.allocate(Found, size);
  });
  return memory;
}

void calltailor_arena_freeze(calltailor_arena *arena) {
  withArena(arena, [](Arena &Found) { State->Memory.freeze(Found); });
}

void calltailor_arena_release(calltailor_arena *arena) {
  withArena(arena, [](Arena &Found) {
    State->Store.forget(Found.Whole);
    State->Memory.release(Found);
  });
}

} // extern "C"
// NOLINTEND(readability-identifier-naming)
