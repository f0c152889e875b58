#include "runtime/library/Profile.h"

#include "runtime/library/Heap.h"

namespace calltailor::jit {

template <class T> static T read(const T &Field) {
  return __atomic_load_n(&Field, __ATOMIC_RELAXED);
}
template <class T> static void write(T &Field, T Value) {
  __atomic_store_n(&Field, Value, __ATOMIC_RELAXED);
}

void Profile::add(uint64_t Context, uint32_t Event, uint64_t Value) {
  constexpr unsigned Tries = 32;
  auto Place = static_cast<uint16_t>(
      ((Context * WordMixer + Event) * WordMixer + Value) * KeyMixer >>
      (64 - IndexBits));
  for (unsigned Try = 0; Try < Tries; ++Try, ++Place) {
    uint32_t Number = Index[Place].load(std::memory_order_acquire);
    if (Number == 0) {
      Number = Count < limits::MachineRecords ? ++Count : UINT32_MAX;
      if (Number > limits::MachineRecords)
        return;
      Record &New = Records[Number - 1];
      write(New.Context, Context);
      write(New.Value, Value);
      write(New.Event, Event);
      write<uint16_t>(New.Hits, 1);
      return Index[Place].store(Number, std::memory_order_release);
    }
    Record &Old = Records[Number - 1];
    if (read(Old.Context) == Context && read(Old.Event) == Event &&
        read(Old.Value) == Value) {
      if (uint16_t Hits = read(Old.Hits); Hits < UINT16_MAX)
        write<uint16_t>(Old.Hits, Hits + 1);
      return;
    }
  }
}

void Profile::beginSample() {
  for (Record *One = Records; One != Records + size(); ++One)
    write<uint16_t>(One->Hits, 0);
  if (size() < limits::MachineRecords / 4 * 3)
    return;
  forgetUses();
  for (std::atomic<uint16_t> &Number : Index)
    Number.store(0, std::memory_order_relaxed);
  Count = 0;
}

bool Profile::hasNews() const {
  uint64_t All = 0, New = 0;
  for (const Record *One = Records; One != Records + size(); ++One) {
    All += read(One->Hits);
    New += One->Is == Record::Unused ? read(One->Hits) : 0;
  }
  return New > All / limits::RareNews;
}

Block Profile::beginCompile() {
  for (Record *One = Records; One != Records + size(); ++One)
    One->WillBe = Record::Unused;
  return {addressOf(Records), size() * sizeof(Record)};
}

void Profile::plan(const char *Uses, size_t Length) {
  for (size_t Number = 0; Number < Length && Number < size(); ++Number)
    Records[Number].WillBe = static_cast<Record::Use>(Uses[Number]);
}

void Profile::setUses(Record::Use All) {
  for (Record *One = Records; One != Records + size(); ++One)
    One->Is = All;
}

} // namespace calltailor::jit
