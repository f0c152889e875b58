// Log.h: what CALLTAILOR_JIT asks for, and the lines of its log.
#pragma once

#include "common/JitSite.h"

#include <string>

namespace calltailor::jit {

struct Settings {
  /// Reads the environment.
  Settings();

  /// Each writes one line, if there is a log.
  void log(const std::string &Text) const;
  void log(const Site &At, const uint64_t *Key, const std::string &Text) const;

  bool IsOff = false, Logs = false, WritesPerfMap = false;
};

} // namespace calltailor::jit
