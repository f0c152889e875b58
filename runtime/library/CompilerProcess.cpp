#include "runtime/library/CompilerProcess.h"

#include "common/Limits.h"
#include "runtime/library/Heap.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/wait.h>

// Sanitizers take the clone without underscores for a fork.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __clone(int (*)(void *), void *Stack, int Flags, void *, ...);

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

namespace {
/// Two processes run on the program's memory, while its thread stands still.
/// The first starts the second and ends, so that is no child of the program.
/// The first sends no signal, and wait does not see it.
struct Launch {
  static constexpr size_t StackSize = 1 << 16;

  const char *Arguments[3], *Environment[2];
  int Descriptor;
  char *Stacks;
  /// Shared memory, since valgrind and qemu fork after all.
  int *Error;

  static int runCompiler(void *Self) {
    const Launch &Given = *static_cast<Launch *>(Self);
    syscall(SYS_setsid);
    syscall(SYS_dup2, Given.Descriptor, ChannelDescriptor);
    syscall(SYS_fcntl, ChannelDescriptor, F_SETFD, 0);
    syscall(SYS_close_range, 0, ChannelDescriptor - 1, 0);
    syscall(SYS_close_range, ChannelDescriptor + 1, ~0U, 0);
    syscall(SYS_execve, Given.Arguments[0], Given.Arguments, Given.Environment);
    *Given.Error = errno;
    return 0;
  }
  static int detach(void *Self) {
    const Launch &Given = *static_cast<Launch *>(Self);
    if (__clone(runCompiler, Given.Stacks + StackSize,
                CLONE_VM | CLONE_VFORK | SIGCHLD, Self) < 0)
      *Given.Error = errno;
    return 0;
  }

  void run() {
    Stacks = static_cast<char *>(allocate(2 * StackSize));
    int Between = Stacks ? __clone(detach, Stacks + 2 * StackSize,
                                   CLONE_VM | CLONE_VFORK, this)
                         : -1;
    if (Between < 0)
      *Error = errno;
    else
      syscall(SYS_wait4, Between, nullptr, __WCLONE, nullptr);
    deallocate(Stacks, 2 * StackSize);
  }
};
} // namespace

const char *CompilerProcess::fail(const char *What, int Error) {
  std::snprintf(Reason, sizeof Reason, "the compiler cannot be started: %s: %s",
                What, strerrordesc_np(Error));
  CannotRun =
      Error != EMFILE && Error != ENFILE && Error != EAGAIN && Error != ENOMEM;
  return Reason;
}

/// Returns its descriptor, or -1.
int CompilerProcess::mapChannel() {
  if (!Own) {
    void *Page = mapPages(nullptr, PageSize, PROT_READ | PROT_WRITE);
    if (!Page || madvise(Page, PageSize, MADV_WIPEONFORK) != 0)
      return -1;
    Own = static_cast<Connection *>(Page);
  }
  int File = memfd_create("calltailor", MFD_CLOEXEC);
  // The lock lasts as long as the mapping does, and the compiler waits for it.
  void *Shared =
      File >= 0 && ftruncate(File, sizeof(Channel)) == 0 &&
              flock(File, LOCK_EX) == 0
          ? mmap(Own->Shared, sizeof(Channel), PROT_READ | PROT_WRITE,
                 MAP_SHARED | (Own->Shared ? MAP_FIXED : 0), File, 0)
          : MAP_FAILED;
  if (Shared != MAP_FAILED) {
    Own->Shared = static_cast<Channel *>(Shared);
    return File;
  }
  int Error = errno;
  syscall(SYS_close, File);
  errno = Error;
  return -1;
}

const char *CompilerProcess::start() {
  int File = mapChannel();
  if (File < 0)
    return fail("its channel", errno);
  Channel &Shared = *Own->Shared;
  auto *Error = reinterpret_cast<int *>(Shared.Data);
  Launch{{Path, CALLTAILOR_VERSION},
         {*LibraryPath ? LibraryPath : nullptr},
         File,
         nullptr,
         Error}
      .run();
  syscall(SYS_close, File);
  // A child may have fewer rights than this process, which runs what it is
  // sent.
  if (*Error == 0 && madvise(&Shared, sizeof Shared, MADV_DONTFORK) != 0)
    *Error = errno;
  if (*Error != 0) {
    fail(Path, *Error);
    disconnect();
    return Reason;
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
