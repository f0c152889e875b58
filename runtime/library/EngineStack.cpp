#include "runtime/library/EngineStack.h"

#include "common/Limits.h"
#include "runtime/library/AddressSpace.h"

#include <cfenv>
#include <csignal>
#include <cstdlib>
#include <sys/mman.h>

namespace calltailor::jit {

/// makecontext passes no pointer.
static EngineStack *Entered;

void EngineStack::enter() {
  std::fesetenv(FE_DFL_ENV);
  try {
    (*Entered->Pending)();
    Entered->Pending = nullptr;
  } catch (const std::bad_alloc &) {
    return; // LLVM does not clean up, so the work counts as abandoned.
  }
}

void EngineStack::abandon() {
  setcontext(&Outside);
  std::abort();
}

bool EngineStack::run(const std::function<void()> &Work) {
  constexpr size_t Guard = 1 << 16;
  if (!Pages) {
    Pages = mapPages(nullptr, limits::EngineStack, PROT_READ | PROT_WRITE);
    if (!Pages)
      return false;
    mprotect(Pages, Guard, PROT_NONE);
  }
  getcontext(&Inside);
  Inside.uc_stack = {Pages, 0, limits::EngineStack};
  Inside.uc_link = &Outside;
  // A handler could jump out of the compile, and leave it unfinished for ever.
  sigfillset(&Inside.uc_sigmask);
  for (int Fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGSYS, SIGTRAP})
    sigdelset(&Inside.uc_sigmask, Fault);
  makecontext(&Inside, enter, 0);

  Entered = this;
  Pending = &Work;
  std::fenv_t Environment;
  std::fegetenv(&Environment);
  swapcontext(&Outside, &Inside);
  std::fesetenv(&Environment);
  return Pending == nullptr;
}

} // namespace calltailor::jit
