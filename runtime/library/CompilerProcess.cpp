#include "runtime/library/CompilerProcess.h"

#include "common/Limits.h"
#include "runtime/library/Heap.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <sys/mman.h>

namespace calltailor::jit {

uint64_t milliseconds() {
  timespec Now{};
  clock_gettime(CLOCK_MONOTONIC, &Now);
  return Now.tv_sec * 1000 + Now.tv_nsec / 1000000;
}

void CompilerProcess::locate() {
  Dl_info Library{};
  if (dladdr(reinterpret_cast<void *>(milliseconds), &Library) != 0 &&
      realpath(Library.dli_fname, Path)) {
    char *Name = std::strrchr(Path, '/') + 1;
    std::snprintf(Name, Path + sizeof Path - Name, "%s", CompilerName);
  }
  // Of the environment, the compiler gets only what may lead it to libLLVM.
  if (const char *Folders = secure_getenv("LD_LIBRARY_PATH"))
    std::snprintf(LibraryPath, sizeof LibraryPath, "LD_LIBRARY_PATH=%s",
                  Folders);
}

const char *CompilerProcess::fail(const char *What, int Error) {
  std::snprintf(Reason, sizeof Reason, "the compiler cannot be started: %s: %s",
                What, strerrordesc_np(Error));
  CannotRun =
      Error != EMFILE && Error != ENFILE && Error != EAGAIN && Error != ENOMEM;
  return Reason;
}

void CompilerProcess::beginStart() {
  if (!Own) {
    void *Page = mapPages(nullptr, PageSize, PROT_READ | PROT_WRITE);
    if (!Page || madvise(Page, PageSize, MADV_WIPEONFORK) != 0)
      return;
    Own = static_cast<Connection *>(Page);
  }
  if (!Own->Shared) {
    new (&Start) Launch{};
    Own->Shared =
        static_cast<Channel *>(mapPages(nullptr, sizeof(Channel), PROT_READ));
  }
  if (Own->Shared && !Start.hasBegun())
    Start.begin(Path, *LibraryPath ? LibraryPath : nullptr, *Own->Shared);
}

const char *CompilerProcess::endStart() {
  if (!Own || !Own->Shared)
    return fail("its channel", errno);
  if (auto [What, Error] = Start.end(); Error != 0) {
    disconnect();
    return fail(What, Error);
  }
  Own->IsConnected = true;
  Silence = 0;
  return nullptr;
}

void CompilerProcess::disconnect() {
  mapPages(Own->Shared, sizeof(Channel), PROT_READ, MAP_FIXED);
  Own->IsConnected = false;
}

const char *CompilerProcess::whyLost() {
  Channel &Shared = *channel();
  uint64_t Now = milliseconds();
  // The whole machine may have stood still since the last look.
  Silence += std::min(Now - SeenAt, limits::CompilerPatience / 10);
  SeenAt = Now;
  if (Shared.Turn != Channel::Compiler || Shared.Ticks != SeenTicks)
    Silence = 0;
  SeenTicks = Shared.Ticks;
  bool HasEnded = (Shared.Owner & FUTEX_OWNER_DIED) != 0;
  if (!HasEnded && Silence < limits::CompilerPatience)
    return nullptr;
  std::snprintf(Reason, sizeof Reason, "the compiler %s%s%.400s",
                HasEnded ? "has ended" : "does not answer",
                *Shared.Failure ? ": " : "", Shared.Failure);
  CannotRun = *Shared.Failure != 0;
  disconnect();
  return Reason;
}

bool CompilerProcess::awaitsProgram() const {
  Channel *Shared = Own ? Own->Shared.load() : nullptr;
  return !Shared || Shared->Turn != Channel::Compiler;
}

} // namespace calltailor::jit
