// Lock.h: the library's one lock. No thread waits for the compiler with it, and
// a call of a marked function only tries it.
#pragma once

#include <cstdint>

namespace calltailor::jit {

/// While it lives, errno is saved too.
class Lock {
public:
  enum Manner : uint8_t {
    /// For the functions of frozen memory, which no handler may leave by a
    /// jump.
    Waits,
    /// The next two block signals, since a marked function may be left so.
    WaitsMasked,
    Tries,
  };

  explicit Lock(Manner How);
  Lock(const Lock &) = delete;
  ~Lock();

  /// False if it was only tried, or if this thread was in the library already.
  explicit operator bool() const { return IsHeld; }

  /// Lets a fork wait for the lock, and then for \p Settle, so that its child
  /// gets a consistent state.
  static void guardForks(void (*Settle)());

private:
  int Error;
  uint64_t Mask = 0;
  bool IsMasked = false, IsHeld = false;
};

} // namespace calltailor::jit
