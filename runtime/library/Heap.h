// Heap.h: the library's own memory. A call may come from a signal handler or
// from the program's allocator, so nothing here uses malloc. The caller holds
// the library's lock.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>

namespace calltailor::jit {

/// Pages that take no memory until they are used. Null if there are none.
void *mapPages(void *At, size_t Bytes, int Protection, int Flags = 0);

/// Zeroed, or null. Up to a page, it is aligned to its size.
void *allocate(size_t Bytes);
void deallocate(void *Memory, size_t Bytes);

/// \p Extra bytes follow the object.
template <class T> T *create(size_t Extra = 0) {
  void *Memory = allocate(sizeof(T) + Extra);
  return Memory ? new (Memory) T() : nullptr;
}

inline uint64_t addressOf(const void *Pointer) {
  return reinterpret_cast<uintptr_t>(Pointer);
}
template <class T = char> T *pointerTo(uint64_t Address) {
  return reinterpret_cast<T *>(Address); // NOLINT(performance-no-int-to-ptr)
}

/// The N of the least 1 << N that is as much as \p Size, and at least \p Least.
inline unsigned classOf(size_t Size, unsigned Least) {
  while ((size_t(1) << Least) < Size)
    ++Least;
  return Least;
}

/// A list of objects that have a Before and an After.
template <class T> struct List {
  T *First = nullptr, *Last = nullptr;
  size_t Size = 0;

  void append(T &New) {
    New.Before = Last;
    New.After = nullptr;
    (Last ? Last->After : First) = &New;
    Last = &New;
    ++Size;
  }
  void remove(T &Old) {
    (Old.Before ? Old.Before->After : First) = Old.After;
    (Old.After ? Old.After->Before : Last) = Old.Before;
    --Size;
  }
  /// \p Visit may remove the one that it is given.
  template <class Function> void forEach(Function Visit) {
    for (T *One = First, *Next = nullptr; One; One = Next) {
      Next = One->After;
      Visit(*One);
    }
  }
};

} // namespace calltailor::jit
