// Main.cpp: calltailor-compiler, which the run-time library starts. It has no
// LLVM itself, but watches over a worker that has, and replaces that as needed.
// So the program never has to start another process.
// Invariant: each request ends, and so does this process once the program has
// ended or let go of the channel.
#include "runtime/compiler/Worker.h"

#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <sched.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <thread>
#include <utility>

using namespace calltailor::jit;

/// Keeps nothing of what the program has set for itself.
static void leaveProgram() {
  closefrom(ChannelDescriptor + 1);
  int Nothing = open("/dev/null", O_RDWR);
  for (int Standard = 0; Standard < ChannelDescriptor; ++Standard)
    dup2(Nothing, Standard);
  std::ignore = chdir("/");
  // A signal only has to end the sleep.
  struct sigaction Wake{};
  Wake.sa_handler = [](int) {};
  sigaction(SIGCHLD, &Wake, nullptr);
  sigset_t None;
  sigemptyset(&None);
  sigprocmask(SIG_SETMASK, &None, nullptr);
  // A message then wakes the worker without pushing its sender off the core.
  sched_param Unused{};
  sched_setscheduler(0, SCHED_BATCH, &Unused);
}

/// Has the kernel tell the program when this thread ends.
static void own(std::atomic<uint32_t> &Owner) {
  static robust_list_head Head;
  static robust_list Only;
  Head.list.next = &Only;
  Only.next = &Head.list;
  Head.futex_offset =
      reinterpret_cast<intptr_t>(&Owner) - reinterpret_cast<intptr_t>(&Only);
  syscall(SYS_set_robust_list, &Head, sizeof Head);
  Owner = gettid();
}

namespace {

class Supervisor {
public:
  Supervisor(Channel &With, std::string Folder)
      : With(With), Folder(std::move(Folder)) {}

  [[noreturn]] void run() {
    for (;;) {
      reap();
      if (uint32_t Turn = With.Turn; Turn != Channel::Compiler)
        Channel::sleepWhile(&With.Turn, Turn, 0);
      else
        tick();
    }
  }

private:
  static constexpr int TickMilliseconds = 20;

  void endWorker(std::string Why) {
    kill(Worker, SIGKILL);
    while (waitpid(Worker, nullptr, 0) < 0 && errno == EINTR)
      ;
    Worker = 0;
    Ending = std::move(Why);
  }

  void reap() {
    int Status = 0;
    if (Worker == 0 || waitpid(Worker, &Status, WNOHANG | WUNTRACED) <= 0)
      return;
    if (WIFSTOPPED(Status))
      return endWorker("the compiler was stopped");
    Worker = 0;
    Ending =
        std::string("the compiler has died: ") +
        (WIFSIGNALED(Status) ? strsignal(WTERMSIG(Status)) : "it has exited");
  }

  void startWorker() {
    pid_t Parent = getpid();
    if ((Worker = fork()) < 0) {
      Worker = 0;
      return With.refuse(Message::Refused,
                         "the compiler cannot start a worker");
    }
    if (Worker != 0)
      return;
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == Parent)
      work(With, Folder);
    _exit(0);
  }

  void tick() {
    if (std::exchange(Current, With.Made) != Current)
      Spent = 0;
    ++With.Ticks;
    Spent += TickMilliseconds;
    if (Worker != 0 && Spent > 1000 * uint64_t(With.Asked.MaxSeconds)) {
      endWorker("the compile has passed its limit; raise max-seconds=" +
                std::to_string(With.Asked.MaxSeconds));
      With.Begun = Current;
    }
    // A worker may have passed the turn with its last breath.
    if (Worker == 0 && With.Turn == Channel::Compiler) {
      if (With.Begun == With.Made)
        return With.refuse(Message::Refused, Ending.c_str());
      startWorker();
    }
    usleep(1000 * TickMilliseconds);
  }

  Channel &With;
  const std::string Folder;
  pid_t Worker = 0;
  /// Why the last worker has ended.
  std::string Ending;
  uint32_t Current = 0;
  uint64_t Spent = 0;
};

} // namespace

int main(int Count, char **Arguments) {
  if (Count == 2 && std::strcmp(Arguments[1], "--version") == 0)
    return std::printf("%s " CALLTAILOR_RELEASE "\n", CompilerName) < 0;
  if (Count != 2 || fcntl(ChannelDescriptor, F_GET_SEALS) < 0) {
    std::fprintf(stderr,
                 "%s " CALLTAILOR_RELEASE
                 ": libcalltailor-rt.so starts this program\n",
                 CompilerName);
    return 2;
  }
  leaveProgram();
  // The program's lock would last for as long as we held its open file.
  int File = open(
      ("/proc/self/fd/" + std::to_string(ChannelDescriptor)).c_str(), O_RDWR);
  void *Shared = mmap(nullptr, sizeof(Channel), PROT_READ | PROT_WRITE,
                      MAP_SHARED, File < 0 ? ChannelDescriptor : File, 0);
  if (Shared == MAP_FAILED)
    return 1;
  close(ChannelDescriptor);
  // Otherwise the user's other processes could reach the channel through /proc.
  prctl(PR_SET_DUMPABLE, 0);
  Channel &With = *static_cast<Channel *>(Shared);
  own(With.Owner);
  if (File < 0 || std::strcmp(Arguments[1], CALLTAILOR_RELEASE) != 0) {
    std::snprintf(With.Failure, sizeof With.Failure, "%s",
                  File < 0 ? "it needs /proc"
                           : "it has version " CALLTAILOR_RELEASE
                             ", and the library another");
    return 1;
  }
  std::thread([File] {
    while (flock(File, LOCK_EX) != 0 && errno == EINTR)
      ;
    _exit(0);
  }).detach();
  Supervisor(With, std::filesystem::path(Arguments[0]).parent_path()).run();
}
