#include "runtime/library/Debugger.h"

using calltailor::jit::DebugImage;

namespace {
// NOLINTNEXTLINE(performance-enum-size): the debugger reads this width.
enum Action : uint32_t { NoAction, Added, Removed };
struct Descriptor {
  uint32_t Version;
  Action Last;
  DebugImage *Subject, *First;
};
} // namespace

// A debugger looks for these two in each library, and stops in the function.
// They are protected, since the program may have a JIT of its own.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
[[gnu::visibility("protected")]] Descriptor __jit_debug_descriptor = {
    1, NoAction, nullptr, nullptr};
[[gnu::visibility("protected"), gnu::noinline]] void
__jit_debug_register_code() {
  asm volatile("" ::: "memory");
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace calltailor::jit {

static void announce(Action Done, DebugImage &Subject) {
  __jit_debug_descriptor.Last = Done;
  __jit_debug_descriptor.Subject = &Subject;
  __jit_debug_register_code();
}

void showToDebugger(DebugImage &New) {
  New.Next = __jit_debug_descriptor.First;
  if (New.Next)
    New.Next->Previous = &New;
  __jit_debug_descriptor.First = &New;
  announce(Added, New);
}

void hideFromDebugger(DebugImage &Old) {
  (Old.Previous ? Old.Previous->Next : __jit_debug_descriptor.First) = Old.Next;
  if (Old.Next)
    Old.Next->Previous = Old.Previous;
  announce(Removed, Old);
}

} // namespace calltailor::jit
