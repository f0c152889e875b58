#include "llvm-passes/machine/Paths.h"

#include "common/Limits.h"

#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace calltailor {

using jit::Record;
using Contexts = MapVector<uint64_t, Paths::Context>;

static Contexts contextsOf(ArrayRef<Record> Records, ArrayRef<Pin> Pins) {
  auto KindOf = [&](uint64_t Context) {
    uint64_t Index = jit::pinOf(Context) - 1;
    return Index < Pins.size() ? std::optional(Pins[Index].kind())
                               : std::nullopt;
  };
  Contexts All;
  for (const Record &One : Records) {
    if (!KindOf(One.Context))
      continue;
    Paths::Context &In = All[One.Context];
    In.Events[One.Event][One.Value] += One.Hits;
    In.Hits = std::max<uint64_t>(In.Hits, One.Hits);
    In.IsEntry |=
        KindOf(One.Context) == Pin::Reload ||
        (One.Event == Record::Start && KindOf(One.Context) == Pin::Step);
    In.IsHeld |= One.Is != Record::Unused;
    In.LeadsToNews |= One.Hits > 0 && One.Is == Record::Unused;
  }
  for (const Record &One : Records) {
    uint64_t Next = jit::contextOf(One.Event - Record::Pin, One.Value);
    if (!One.isPin() || !All.contains(One.Context) || !All.contains(Next))
      continue;
    uint64_t From = jit::cursorOf(One.Context);
    bool IsFar = KindOf(Next) == Pin::Step && isFarStep(From, One.Value);
    if (!IsFar && KindOf(Next) != Pin::Reload)
      All[One.Context].Next.push_back(Next);
    All[Next].IsEntry |=
        IsFar || (KindOf(Next) == Pin::Jump && One.Value <= From);
  }
  return All;
}

static void spreadNews(Contexts &All) {
  DenseMap<uint64_t, SmallVector<uint64_t, 2>> Before;
  SmallVector<uint64_t> Pending;
  for (auto &[Name, One] : All) {
    for (uint64_t Next : One.Next)
      Before[Next].push_back(Name);
    if (One.LeadsToNews)
      Pending.push_back(Name);
  }
  while (!Pending.empty())
    for (uint64_t Name : Before.lookup(Pending.pop_back_val()))
      if (!std::exchange(All[Name].LeadsToNews, true))
        Pending.push_back(Name);
}

/// An entry brings all that it leads to before the next reload. What is
/// compiled already comes last: a guest call within one copy is cheaper.
Paths::Paths(ArrayRef<Record> Records, ArrayRef<Pin> Pins) {
  Contexts All = contextsOf(Records, Pins);
  spreadNews(All);
  SmallVector<std::tuple<bool, uint64_t, uint64_t>> Entries;
  uint64_t Total = 0;
  for (auto &[Name, One] : All)
    if (One.IsEntry) {
      Entries.emplace_back(One.LeadsToNews, One.Hits, Name);
      Total += One.Hits;
    }
  sort(Entries, std::greater<>());
  uint64_t Room = std::clamp<uint64_t>(
      count_if(All, [](auto &One) { return One.second.IsHeld; }),
      limits::FirstContexts, limits::MachineContexts);
  SetVector<uint64_t> Taken;
  for (auto [IsNew, Hits, Name] : Entries) {
    if ((!IsNew && Hits <= Total / limits::RareEntry) || Taken.size() >= Room)
      continue;
    size_t Next = Taken.size();
    Taken.insert(Name);
    for (; Next < Taken.size() && Taken.size() < 2 * limits::MachineContexts;
         ++Next)
      Taken.insert(All[Taken[Next]].Next.begin(), All[Taken[Next]].Next.end());
  }
  for (uint64_t Name : Taken)
    Chosen.insert({Name, std::move(All[Name])});
}

std::optional<uint64_t> Paths::Context::onlyValueOf(uint32_t Event) const {
  auto Seen = Events.find(Event);
  return Seen != Events.end() && Seen->second.size() == 1
             ? std::optional(Seen->second.front().first)
             : std::nullopt;
}

SmallVector<uint64_t, 0> Paths::addresses() const {
  SetVector<uint64_t> All;
  for (const auto &[Name, One] : Chosen) {
    All.insert(jit::cursorOf(Name));
    for (unsigned Place = 0; One.Events.contains(Record::Companion + Place);
         ++Place)
      if (uint64_t Address =
              One.onlyValueOf(Record::Companion + Place).value_or(0))
        All.insert(Address);
  }
  return SmallVector<uint64_t, 0>(All.getArrayRef());
}

std::string Paths::usesOf(ArrayRef<Record> Records) const {
  std::string Uses;
  for (const Record &One : Records) {
    const auto *In = Chosen.find(One.Context);
    Uses += static_cast<char>(In == Chosen.end()   ? Record::Unused
                              : In->second.IsEntry ? Record::Entered
                                                   : Record::Held);
  }
  return Uses;
}

} // namespace calltailor
