// Profile.h: what the recorder of a machine has seen. Threads add to it without
// a lock. A race may lose or repeat a record, and those are only hints. For the
// rest, the caller holds the library's lock.
#pragma once

#include "common/JitChannel.h"
#include "common/JitSite.h"
#include "common/Limits.h"

namespace calltailor::jit {

/// It starts as zeroed pages, most of which are never touched.
class Profile {
public:
  void add(uint64_t Context, uint32_t Event, uint64_t Value);

  void beginSample();
  /// Whether enough of the sample is in no copy yet.
  bool hasNews() const;
  /// The records that a request is to show.
  Block beginCompile();
  /// See Message::WriteUses.
  void plan(const char *Uses, size_t Count);
  /// The copy is there. Calls \p Enter with the cursor of each of its entries.
  template <class Function> void commit(Function Enter) {
    for (Record *One = Records; One != Records + size(); ++One) {
      if (One->WillBe == Record::Entered)
        Enter(cursorOf(One->Context));
      One->Is = One->WillBe != Record::Unused ? One->WillBe : One->Is;
    }
  }
  /// A copy has gone, and nobody knows which records it held.
  void forgetUses() { setUses(Record::Unused); }
  /// A compile has failed, and would again.
  void giveUp() { setUses(Record::Held); }

private:
  static constexpr unsigned IndexBits = 16;
  static_assert(2 * limits::MachineRecords <= 1 << IndexBits);

  void setUses(Record::Use All);
  uint32_t size() const {
    uint32_t Now = Count;
    return Now < limits::MachineRecords ? Now : limits::MachineRecords;
  }

  std::atomic<uint32_t> Count;
  /// A hash table of 1 more than the place of a record.
  std::atomic<uint16_t> Index[1 << IndexBits];
  Record Records[limits::MachineRecords];
};

} // namespace calltailor::jit
