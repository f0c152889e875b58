// CopyCache.h: the copies of one site, and the table in which calls find them.
// The caller holds the library's lock; calls read the table without it.
//
// Invariant: a call that reads the table at any moment gets the code for its
// key or none. So an entry's memory is never freed while its site is loaded,
// and is reused only when no call can have its key.
#pragma once

#include "runtime/library/FrozenMemory.h"

#include <list>

namespace calltailor::jit {

struct Copy {
  /// The general body after a failed compile.
  void *Code = nullptr;
  void *Handle = nullptr;
  size_t Bytes = 0;
  /// What the key points into, and all that the compile has read.
  std::set<const Arena *> InKey, Read;
};

class CopyCache {
public:
  /// Gives \p At a table of its own.
  explicit CopyCache(Site &At);

  void *find(const uint64_t *Key) const;
  bool isFull() const;
  void add(const uint64_t *Key, Copy New);
  /// Forgets what was made from \p Released. Returns the copies that no call
  /// can be running.
  std::vector<Copy> drop(const Arena &Released);
  std::vector<Copy> dropAll();

  /// Calls whose data pointers lie in \p Range may ask the library. Dropping a
  /// copy restores that, if the table was closed since.
  void open(Block Range);

  /// Whether \p At, which may be another site at the same address, is ours.
  bool serves(const Site &At) const { return At.Table == Table.data(); }

  /// So that the log says it once.
  bool HasMetUnfrozen = false;

private:
  struct Entry {
    std::vector<Word> Words;
    std::vector<uint64_t> Key{};
    Copy Holds{};
    /// Whether calls may find it. One that is not may still be running.
    bool IsListed = true;
  };

  Word &slotOf(const Entry &One);
  void list(Entry &New);

  const size_t KeyLength;
  const uint64_t Empty;
  std::vector<Word> Table;
  std::list<Entry> Entries, Spare;
  size_t OpenSize = 0;
};

} // namespace calltailor::jit
