#include "runtime/library/Counts.h"

#include "common/JitSite.h"

#include <algorithm>

// NOLINTNEXTLINE(readability-identifier-naming)
[[gnu::tls_model("initial-exec")]] __thread int64_t calltailor_jit_countdown;

namespace calltailor::jit {

constexpr int64_t Endless = AlwaysAsk / 4;
constexpr uint32_t QueuedCount = UINT32_MAX;

namespace {
struct Sampler {
  int64_t Start;
  uint32_t Longest, Random;
};
} // namespace

[[gnu::tls_model("initial-exec")]] static __thread Sampler Own;

uint64_t countedSinceStart() {
  int64_t Counted = Own.Start - calltailor_jit_countdown;
  return Own.Start == Endless || Counted >= Endless
             ? 1
             : std::max<int64_t>(Counted, 1);
}

void startCountdown(uint64_t Period, bool AtOnce) {
  // A thread that ends soon must report too.
  Own.Longest = std::min<uint32_t>(2 * Own.Longest + 1, 1 << 20);
  Period = AtOnce ? Period : std::min<uint64_t>(Period, Own.Longest);
  // With a fixed period, keys that come in turns might never be seen.
  Own.Random = Own.Random * 1664525 + 1013904223;
  calltailor_jit_countdown = Own.Start =
      static_cast<int64_t>(Period / 2 + ((Own.Random >> 12) * Period >> 20));
}

bool isRareSample() { return Own.Random >> 26 == 0; }

void stopCountdown() { calltailor_jit_countdown = Own.Start = Endless; }

static uint64_t tagOf(uint64_t Hash) { return Hash >> 16 << 32; }

Counts::Heat Counts::add(uint64_t Hash, uint64_t Weight, uint32_t Hot) {
  std::atomic<uint64_t> &Cell = cellOf(Hash);
  uint64_t Old = Cell.load(std::memory_order_relaxed), Count = Old & UINT32_MAX;
  bool IsOwner = Old - Count == tagOf(Hash);
  if (IsOwner && Count == QueuedCount)
    return Heat::Queued;
  uint64_t Kept = std::min<uint64_t>(Count, Hot), Wear = (Weight + 3) / 4;
  if (!IsOwner && Weight < Hot && Kept > Wear) {
    Cell.store(Old - Count + Kept - Wear, std::memory_order_relaxed);
    return Heat::Cold;
  }
  Count = std::min<uint64_t>((IsOwner ? Count : 0) + Weight, Hot);
  Cell.store(tagOf(Hash) + Count, std::memory_order_relaxed);
  return Count == Hot ? Heat::Hot : Heat::Cold;
}

void Counts::markQueued(uint64_t Hash) {
  cellOf(Hash).store(tagOf(Hash) + QueuedCount, std::memory_order_relaxed);
}

void Counts::clear(uint64_t Hash) {
  if (cellOf(Hash).load(std::memory_order_relaxed) >> 32 == tagOf(Hash) >> 32)
    cellOf(Hash).store(0, std::memory_order_relaxed);
}

} // namespace calltailor::jit
