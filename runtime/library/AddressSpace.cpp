#include "runtime/library/AddressSpace.h"

#include "common/Limits.h"

#include <algorithm>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

namespace calltailor::jit {

void *mapPages(void *FixedAt, size_t Bytes, int Protection) {
  void *Pages = mmap(FixedAt, Bytes, Protection,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE |
                         (FixedAt ? MAP_FIXED : 0),
                     -1, 0);
  return Pages == MAP_FAILED ? nullptr : Pages;
}

AddressSpace::AddressSpace() : PageSize(sysconf(_SC_PAGESIZE)) {
  rlimit Limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &Limit);
  size_t Pages = std::min<uint64_t>({limits::FrozenBytes, SIZE_MAX / 16,
                                     Limit.rlim_cur / limits::FrozenShare}) /
                 PageSize;
  for (; Pages > 0; Pages /= 2)
    if ((Begin = static_cast<char *>(
             mapPages(nullptr, Pages * PageSize, PROT_NONE))))
      break;
  ReadOnly = static_cast<std::atomic<bool> *>(
      mapPages(nullptr, Pages, PROT_READ | PROT_WRITE));
  if (!ReadOnly)
    return;
  Size = Pages * PageSize;
  addGap(Begin, Size);
}

void AddressSpace::addGap(char *Pages, size_t Bytes) {
  Gaps.emplace(Pages, Bytes);
  GapsBySize.emplace(Bytes, Pages);
}

/// Returns its size, which is 0 if no gap starts there.
size_t AddressSpace::takeGap(char *Pages) {
  auto Gap = Gaps.extract(Pages);
  if (!Gap)
    return 0;
  GapsBySize.erase({Gap.mapped(), Pages});
  return Gap.mapped();
}

char *AddressSpace::allocate(size_t Bytes) {
  auto Smallest = GapsBySize.lower_bound({Bytes, nullptr});
  if (Smallest == GapsBySize.end())
    return nullptr;
  char *Pages = Smallest->second;
  if (mprotect(Pages, Bytes, PROT_READ | PROT_WRITE) != 0)
    return nullptr;
  if (size_t Rest = takeGap(Pages) - Bytes)
    addGap(Pages + Bytes, Rest);
  return Pages;
}

void AddressSpace::free(char *Pages, size_t Bytes) {
  setReadOnly(Pages, Bytes, false);
  if (!mapPages(Pages, Bytes, PROT_NONE))
    return; // The process has too many mappings, so these pages are lost.
  Bytes += takeGap(Pages + Bytes);
  if (auto Before = Gaps.lower_bound(Pages); Before != Gaps.begin()) {
    --Before;
    if (Before->first + Before->second == Pages) {
      Pages = Before->first;
      Bytes += takeGap(Pages);
    }
  }
  addGap(Pages, Bytes);
}

bool AddressSpace::makeReadOnly(char *Pages, size_t Bytes) {
  if (mprotect(Pages, Bytes, PROT_READ) != 0)
    return false;
  setReadOnly(Pages, Bytes, true);
  return true;
}

void AddressSpace::setReadOnly(const char *Pages, size_t Bytes, bool To) {
  for (size_t At = Pages - Begin, End = At + Bytes; At < End; At += PageSize)
    ReadOnly[At / PageSize].store(To, std::memory_order_relaxed);
}

bool AddressSpace::isReadOnly(uint64_t Address) const {
  uint64_t Offset = Address - reinterpret_cast<uintptr_t>(Begin);
  return Offset < Size &&
         ReadOnly[Offset / PageSize].load(std::memory_order_relaxed);
}

} // namespace calltailor::jit
