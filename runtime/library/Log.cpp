#include "runtime/library/Log.h"

#include <algorithm>
#include <cinttypes>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <sys/syscall.h>
#include <unistd.h>

namespace calltailor::jit {

/// The caller's stack may be small.
static char Line[4096];
static size_t LineLength;

[[gnu::format(printf, 1, 0)]] static void addList(const char *Format,
                                                  va_list Values) {
  LineLength += std::vsnprintf(Line + LineLength, sizeof Line - LineLength,
                               Format, Values);
  LineLength = std::min(LineLength, sizeof Line - 1);
}

[[gnu::format(printf, 1, 2)]] static void add(const char *Format, ...) {
  va_list Values;
  va_start(Values, Format);
  addList(Format, Values);
  va_end(Values);
}

static void endLine() {
  Line[LineLength] = '\n';
  // write would be a point at which the thread can be cancelled.
  syscall(SYS_write, STDERR_FILENO, Line, LineLength + 1);
  LineLength = 0;
}

template <class Real> static double asReal(uint64_t Bits) {
  Real Value = 0;
  std::memcpy(&Value, &Bits, sizeof Value);
  return Value;
}

static void addValue(const KeyWord &Part, uint64_t Value) {
  unsigned Unused = 64 - Part.Bits;
  if (Part.Is == KeyWord::Real && Part.Bits == 32)
    add("%.7g", asReal<float>(Value));
  else if (Part.Is == KeyWord::Real)
    add("%.15g", asReal<double>(Value));
  else if (Part.Is != KeyWord::Integer)
    add("0x%" PRIx64, Value);
  else if (Part.Bits == 1)
    add("%s", Value != 0 ? "true" : "false");
  else
    add("%" PRId64, static_cast<int64_t>(Value << Unused) >> Unused);
}

void writeLine(const char *Format, ...) {
  add("calltailor: ");
  va_list Values;
  va_start(Values, Format);
  addList(Format, Values);
  va_end(Values);
  endLine();
}

void writeLine(const Site &At, const uint64_t *Key, const char *Format, ...) {
  constexpr uint64_t Shown = 12;
  // The first word of such a key is the number of an entrance.
  bool HoldsPaths = !At.General && Key[0] > UINT32_MAX;
  add(HoldsPaths ? "calltailor: %s'%.1000s' with the paths that it has run"
                 : "calltailor: %s'%.1000s' with ",
      At.General ? "" : "a running call of ", At.Name);
  uint64_t Length = HoldsPaths ? 0 : At.KeyLength;
  for (uint64_t Index = 0; Index < std::min(Length, Shown); ++Index) {
    if (!At.General && At.Key[Index].Is == KeyWord::FieldPointer &&
        Key[Index] == 0)
      continue;
    add("%s%s = ", Index > 0 ? ", " : "", At.Key[Index].Name);
    addValue(At.Key[Index], Key[Index]);
  }
  add("%s ", Length > Shown ? ", ..." : "");
  va_list Values;
  va_start(Values, Format);
  addList(Format, Values);
  va_end(Values);
  endLine();
}

} // namespace calltailor::jit
