// AddressSpace.h: the one range of pages from which all frozen memory comes, so
// that a subtraction and a comparison tell that a pointer is not frozen.
#pragma once

#include "common/JitEngine.h"

#include <map>
#include <set>

namespace calltailor::jit {

class AddressSpace {
public:
  /// The range is empty if the system gives none.
  AddressSpace();

  Block range() const { return {Begin, Size}; }
  /// Whole pages, zeroed and writable. Null if there is no room.
  char *allocate(size_t Bytes);
  bool makeReadOnly(char *Pages, size_t Bytes);
  void free(char *Pages, size_t Bytes);

  /// This one needs no lock.
  bool isReadOnly(uint64_t Address) const;

  const size_t PageSize;

private:
  void setReadOnly(const char *Pages, size_t Bytes, bool To);
  void addGap(char *Pages, size_t Bytes);
  size_t takeGap(char *Pages);

  char *Begin = nullptr;
  size_t Size = 0;
  /// One for each page.
  std::atomic<bool> *ReadOnly = nullptr;
  std::map<char *, size_t> Gaps;
  std::set<std::pair<size_t, char *>> GapsBySize;
};

/// Pages that take no memory until they are used. Null if there are none.
void *mapPages(void *FixedAt, size_t Bytes, int Protection);

} // namespace calltailor::jit
