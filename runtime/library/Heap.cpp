#include "runtime/library/Heap.h"

#include <cstring>
#include <sys/mman.h>

namespace calltailor::jit {

constexpr unsigned LeastClass = 5, SlabClass = 16;

namespace {
/// What is free of one size: single pieces, and the rest of a slab.
struct FreeMemory {
  void *Pieces;
  char *Next, *End;
};
} // namespace

static FreeMemory ByClass[SlabClass];

void *mapPages(void *At, size_t Bytes, int Protection, int Flags) {
  void *Pages =
      mmap(At, Bytes, Protection,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | Flags, -1, 0);
  return Pages == MAP_FAILED ? nullptr : Pages;
}

void *allocate(size_t Bytes) {
  unsigned Class = classOf(Bytes, LeastClass);
  if (Class >= SlabClass)
    return mapPages(nullptr, Bytes, PROT_READ | PROT_WRITE);
  FreeMemory &Free = ByClass[Class];
  if (void *Piece = Free.Pieces) {
    Free.Pieces = *static_cast<void **>(Piece);
    return std::memset(Piece, 0, Bytes);
  }
  if (Free.Next == Free.End) {
    constexpr size_t Step = size_t(2) << SlabClass;
    auto *Slab =
        static_cast<char *>(mapPages(nullptr, Step, PROT_READ | PROT_WRITE));
    if (!Slab)
      return nullptr;
    Free = {nullptr, Slab, Slab + Step};
  }
  Free.Next += size_t(1) << Class;
  return Free.Next - (size_t(1) << Class);
}

void deallocate(void *Memory, size_t Bytes) {
  unsigned Class = classOf(Bytes, LeastClass);
  if (Memory && Class >= SlabClass) {
    munmap(Memory, Bytes);
  } else if (Memory) {
    *static_cast<void **>(Memory) = ByClass[Class].Pieces;
    ByClass[Class].Pieces = Memory;
  }
}

} // namespace calltailor::jit
