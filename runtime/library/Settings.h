// Settings.h: what CALLTAILOR_JIT and calltailor_jit_start ask for. They change
// only under the library's lock, and calls read the atomic ones without it.
#pragma once

#include "common/Limits.h"

#include <atomic>
#include <climits>
#include <string_view>

namespace calltailor::jit {

struct Settings {
  enum class Policy : uint8_t { Counting, Eager, Off };

  /// Applies the words of \p Text that it knows. Returns the first other one,
  /// which is empty if there is none.
  std::string_view apply(std::string_view Text);

  std::atomic<Policy> Mode = Policy::Counting;
  /// 0 for the default, which a site may raise.
  std::atomic<uint32_t> Hot = 0;
  std::atomic<bool> Logs = false;
  bool WritesPerfMap = false;
  uint32_t MaxSeconds = limits::CompileSeconds,
           MaxMegabytes = limits::CompileMegabytes;
  /// An absolute path, or empty.
  char DumpFolder[PATH_MAX] = "";

private:
  bool applyWord(std::string_view Word, bool &TurnsOff);
  bool setDumpFolder(std::string_view Path);
};

} // namespace calltailor::jit
