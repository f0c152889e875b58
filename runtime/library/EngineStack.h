// EngineStack.h: runs the engine in the calling thread, on a stack of its own.
// Another thread would not do: the caller may hold the dynamic linker's lock.
// Invariant: the thread's signal mask and floating-point environment are
// afterwards as before, and have no effect meanwhile.
#pragma once

#include <functional>
#include <ucontext.h>

namespace calltailor::jit {

/// For one thread at a time.
class EngineStack {
public:
  /// Returns whether \p Work ran to its end.
  bool run(const std::function<void()> &Work);
  /// From within that work: makes run return at once.
  [[noreturn]] void abandon();

private:
  static void enter();

  void *Pages = nullptr;
  ucontext_t Outside{}, Inside{};
  const std::function<void()> *Pending = nullptr;
};

} // namespace calltailor::jit
