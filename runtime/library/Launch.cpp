#include "runtime/library/Launch.h"

#include "runtime/library/Heap.h"

#include <cerrno>
#include <csignal>
#include <fcntl.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <utility>

// Sanitizers take the clone without underscores for a fork.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __clone(int (*)(void *), void *Stack, int Flags, void *, ...);

namespace calltailor::jit {

constexpr size_t StackSize = 1 << 16;

// The next five run without the thread-local state of the C library and of
// sanitizers, but for errno. So they make their system calls themselves.
#if __has_attribute(disable_sanitizer_instrumentation)
#define UNSANITIZED [[clang::disable_sanitizer_instrumentation]]
#else
#define UNSANITIZED
#endif

/// At an exit, valgrind would flush the program's streams once more.
UNSANITIZED static int endProcess() {
  return static_cast<int>(syscall(SYS_kill, syscall(SYS_getpid), SIGKILL));
}

UNSANITIZED int Launch::runCompiler(void *Self) {
  const Launch &Given = *static_cast<Launch *>(Self);
  syscall(SYS_setsid);
  syscall(SYS_dup2, Given.Descriptor, ChannelDescriptor);
  syscall(SYS_fcntl, ChannelDescriptor, F_SETFD, 0);
  syscall(SYS_close_range, 0, ChannelDescriptor - 1, 0);
  syscall(SYS_close_range, ChannelDescriptor + 1, ~0U, 0);
  syscall(SYS_execve, Given.Arguments[0], Given.Arguments, Given.Environment);
  // Under valgrind and qemu, this process has memory of its own after all.
  syscall(SYS_pwrite64, ChannelDescriptor, &errno, sizeof errno,
          offsetof(Channel, Data));
  return endProcess();
}

/// This process ends at once, so the compiler is no child of the program. It
/// sends no signal, and wait does not see it.
UNSANITIZED int Launch::detach(void *Self) {
  const Launch &Given = *static_cast<Launch *>(Self);
  if (__clone(runCompiler, Given.Memory + StackSize,
              CLONE_VM | CLONE_VFORK | SIGCHLD, Self) < 0)
    syscall(SYS_pwrite64, Given.Descriptor, &errno, sizeof errno,
            offsetof(Channel, Data));
  return endProcess();
}

/// The lock lasts as long as the mapping does, and the compiler waits for it. A
/// child may have fewer rights than this process, which runs what it is sent.
UNSANITIZED bool Launch::mapChannel() {
  Descriptor =
      static_cast<int>(syscall(SYS_memfd_create, "calltailor", MFD_CLOEXEC));
  return Descriptor >= 0 &&
         syscall(SYS_ftruncate, Descriptor, sizeof(Channel)) == 0 &&
         syscall(SYS_flock, Descriptor, LOCK_EX) == 0 &&
         syscall(SYS_mmap, Shared, sizeof(Channel), PROT_READ | PROT_WRITE,
                 MAP_SHARED | MAP_FIXED, Descriptor, 0L) != -1 &&
         syscall(SYS_madvise, Shared, sizeof(Channel), MADV_DONTFORK) == 0;
}

UNSANITIZED int Launch::runThread(void *Self) {
  Launch &Given = *static_cast<Launch *>(Self);
  syscall(SYS_close_range, 0, ~0U, CLOSE_RANGE_UNSHARE);
  Given.HasChannel = Given.mapChannel();
  int Between = Given.HasChannel ? __clone(detach, Given.Memory + 2 * StackSize,
                                           CLONE_VM | CLONE_VFORK, Self)
                                 : -1;
  if (Between < 0) {
    Given.Error = errno;
  } else {
    syscall(SYS_wait4, Between, nullptr, __WCLONE, nullptr);
    syscall(SYS_pread64, Given.Descriptor, &Given.Error, sizeof Given.Error,
            offsetof(Channel, Data));
  }
  syscall(SYS_close, Given.Descriptor);
  return 0;
}

void Launch::begin(const char *Path, const char *Variable, Channel &Place) {
  Arguments[0] = Path;
  Arguments[1] = CALLTAILOR_RELEASE;
  // Fewer page faults and misses of the TLB save some per cent of a compile.
  Environment[0] = "GLIBC_TUNABLES=glibc.malloc.hugetlb=1:"
                   "glibc.malloc.trim_threshold=67108864:"
                   "glibc.malloc.mmap_threshold=8388608";
  Environment[1] = Variable;
  Shared = &Place;
  HasChannel = false;
  Error = 0;
  // Three stacks, and thread-local storage as far down as errno lies.
  size_t Depth = addressOf(__builtin_thread_pointer()) - addressOf(&errno);
  MemorySize = 3 * StackSize + (Depth / PageSize + 2) * PageSize;
  Memory = static_cast<char *>(
      mapPages(nullptr, MemorySize, PROT_READ | PROT_WRITE));
  if (!Memory) {
    Error = ENOMEM;
    return;
  }
  auto *Storage = reinterpret_cast<void **>(Memory + MemorySize - PageSize);
  *Storage = static_cast<void *>(Storage);
  uint64_t All = UINT64_MAX, Mask = 0;
  syscall(SYS_rt_sigprocmask, SIG_BLOCK, &All, &Mask, sizeof Mask);
  if (__clone(runThread, Memory + 3 * StackSize,
              CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                  CLONE_SYSVSEM | CLONE_SETTLS | CLONE_PARENT_SETTID |
                  CLONE_CHILD_CLEARTID,
              this, &Thread, Storage, &Thread) < 0)
    Error = errno;
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &Mask, nullptr, sizeof Mask);
}

void Launch::wait() const {
  int Saved = errno;
  for (int Number = 0; (Number = Thread) != 0;)
    Channel::sleepWhile(&Thread, Number, 0);
  errno = Saved;
}

Launch::Failure Launch::end() {
  wait();
  if (Memory)
    munmap(std::exchange(Memory, nullptr), MemorySize);
  return {HasChannel ? Arguments[0] : "its channel", Error};
}

} // namespace calltailor::jit
