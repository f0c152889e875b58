// Counts.h: which keys are hot. A thread reports only when its countdown ends,
// and all that it has counted since goes to the key that it has then.
// Nothing here takes a lock: a race loses a count, and no more.
#pragma once

#include <atomic>
#include <cstdint>

extern "C" {
// NOLINTNEXTLINE(readability-identifier-naming)
extern __thread int64_t calltailor_jit_countdown
    [[gnu::tls_model("initial-exec")]];
}

namespace calltailor::jit {

/// The calls and turns that this thread has counted down.
uint64_t countedSinceStart();
/// Starts the countdown anew, from about \p Period or less.
/// Unless that is to hold \p AtOnce, a thread's first periods are short.
void startCountdown(uint64_t Period, bool AtOnce = false);
/// True for one in 64 of the countdowns that start.
bool isRareSample();
/// For a thread that has nothing to count.
void stopCountdown();

/// A fixed table. Keys that share a cell wear down the count of its owner, but
/// more slowly than that one adds to it. So cold keys never add up to a hot
/// one, nor keep one from getting there.
class Counts {
public:
  enum class Heat : uint8_t { Cold, Hot, Queued };

  Heat add(uint64_t Hash, uint64_t Weight, uint32_t Hot);
  void markQueued(uint64_t Hash);
  void clear(uint64_t Hash);

private:
  static constexpr unsigned CellBits = 13;

  std::atomic<uint64_t> &cellOf(uint64_t Hash) {
    return Cells[Hash >> (64 - CellBits)];
  }

  /// A part of the owner's hash, and below it the count.
  std::atomic<uint64_t> Cells[1 << CellBits] = {};
};

} // namespace calltailor::jit
