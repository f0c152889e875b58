#include "runtime/library/Runtime.h"

#include "common/Limits.h"

#include <link.h>
#include <utility>

namespace calltailor::jit {

/// The first data pointer of \p Key for which \p Fails holds, or null.
template <class Predicate>
static const KeyWord *findPointer(const Site &At, const uint64_t *Key,
                                  Predicate Fails) {
  for (uint64_t Index = 0; Index < At.KeyLength; ++Index)
    if (At.Key[Index].Is == KeyWord::DataPointer && Fails(Key[Index]))
      return &At.Key[Index];
  return nullptr;
}

/// A library says nothing when it is closed, and its destructors also run at
/// exit, when other threads may be in its copies. So its sites are looked for.
void Runtime::dropUnloadedSites() {
  using Sites = decltype(Caches);
  Sites Loaded;
  std::pair<Sites *, Sites *> Move{&Caches, &Loaded};
  dl_iterate_phdr(
      [](dl_phdr_info *Object, size_t, void *Data) {
        auto [From, To] = *static_cast<decltype(Move) *>(Data);
        for (unsigned Index = 0; Index < Object->dlpi_phnum; ++Index) {
          const auto &Segment = Object->dlpi_phdr[Index];
          if (Segment.p_type != PT_LOAD || (Segment.p_flags & PF_W) == 0)
            continue;
          for (auto Next = From->begin(); Next != From->end();)
            if (auto One = Next++; reinterpret_cast<uintptr_t>(One->first) -
                                           Object->dlpi_addr - Segment.p_vaddr <
                                       Segment.p_memsz &&
                                   One->second.serves(*One->first))
              To->insert(From->extract(One));
        }
        return 0;
      },
      &Move);
  Caches.swap(Loaded);
  for (auto &[Gone, Cache] : Loaded)
    for (const Copy &Unused : Cache.dropAll())
      Turns.discard(Unused);
}

CopyCache &Runtime::cacheOf(Site &At) {
  if (auto Found = Caches.find(&At);
      Found != Caches.end() && Found->second.serves(At))
    return Found->second;
  dropUnloadedSites();
  CopyCache &New = Caches.try_emplace(&At, At).first->second;
  // For the log, one pointer that is not frozen has to get here.
  if (!Asked.Logs && Memory.Space.range().Size > 0)
    New.open(Memory.Space.range());
  return New;
}

void *Runtime::refuse(const Site &At, const uint64_t *Key,
                      const std::string &Why) {
  Asked.log(At, Key, "runs its general body: " + Why);
  return At.General;
}

void *Runtime::refuseForGood(Site &At, const uint64_t *Key,
                             const std::string &Why) {
  return At.Table.load()[FrozenSize].exchange(0) != 0 ? refuse(At, Key, Why)
                                                      : At.General;
}

static std::string describe(std::chrono::microseconds Time) {
  return std::to_string(Time.count() / 1000) + "." +
         std::to_string(Time.count() / 100 % 10) + " ms";
}

void *Runtime::compile(Lock &Held, Site &At, const uint64_t *Key,
                       const std::set<const Arena *> &InKey) {
  auto [Made, Message, IsStale, Loading, Compiling] =
      Turns.compile(Held, Memory, At, Key);
  if (std::string Why = Turns.whyNever(At); !Made.Code && !Why.empty())
    return refuseForGood(At, Key, Why);
  if (IsStale) {
    Turns.discard(Made);
    return refuse(At, Key, "data that it reaches was released meanwhile");
  }
  if (Made.Code)
    Asked.log(At, Key,
              "compiled in " + describe(Compiling) +
                  (Loading.count() > 0 ? ", after " + describe(Loading) +
                                             " for loading the engine"
                                       : "") +
                  (Message.empty() ? "" : "; ") + Message);
  else
    Made.Code = refuse(At, Key, Message);
  Made.InKey = InKey;
  Made.Read.insert(InKey.begin(), InKey.end());
  void *Code = Made.Code;
  cacheOf(At).add(Key, std::move(Made));
  return Code;
}

void *Runtime::lookUp(Site &At, const uint64_t *Key) {
  if (At.Format != SiteFormat) {
    if (At.Table.load()[FrozenSize].exchange(0) != 0)
      Asked.log("a function runs its general body: it was compiled for a newer "
                "version of this library");
    return At.General;
  }
  if (At.Refusal || Asked.IsOff)
    return refuseForGood(At, Key,
                         At.Refusal ? At.Refusal : "CALLTAILOR_JIT has 'off'");
  // An arena that is still being filled lies within the range that calls test.
  if (!Asked.Logs && At.Table.load()[Multiplier] != 0 &&
      findPointer(At, Key, [&](uint64_t Address) {
        return !Memory.Space.isReadOnly(Address);
      }))
    return At.General;

  Lock Held(Mutex);
  do {
    CopyCache &Cache = cacheOf(At);
    if (void *Code = Cache.find(Key))
      return Code;
    std::set<const Arena *> InKey;
    if (const KeyWord *Unfrozen = findPointer(At, Key, [&](uint64_t Address) {
          return *InKey.insert(Memory.frozenAt(Address).Owner.get()).first ==
                 nullptr;
        })) {
      if (std::exchange(Cache.HasMetUnfrozen, true))
        return At.General;
      Cache.open(Memory.Space.range());
      return refuse(At, Key,
                    std::string("'") + Unfrozen->Name + "' is not frozen");
    }
    if (std::string Why = Turns.whyNever(At); !Why.empty())
      return refuseForGood(At, Key, Why);
    if (Cache.isFull())
      return refuseForGood(At, Key,
                           "it has reached its budget of " +
                               std::to_string(limits::RunTimeCopies) +
                               " copies");
    if (Turns.isFree()) {
      void *Code = compile(Held, At, Key, InKey);
      Turns.collect(Held);
      return Code;
    }
  } while (Turns.waitForTurn(Held));
  return At.General;
}

void Runtime::release(Lock &Held, Arena &Whole) {
  for (auto &[At, Cache] : Caches)
    for (const Copy &Unused : Cache.drop(Whole))
      Turns.discard(Unused);
  Memory.release(Whole);
  Turns.collect(Held);
}

} // namespace calltailor::jit
