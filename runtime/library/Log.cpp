#include "runtime/library/Log.h"

#include <charconv>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <tuple>
#include <unistd.h>

namespace calltailor::jit {

/// stdio would take a buffer from the stack, which may be small.
static void writeLine(const std::string &Text) {
  std::string Line = "calltailor: " + Text + "\n";
  std::ignore = write(STDERR_FILENO, Line.data(), Line.size());
}

Settings::Settings() {
  const char *Value = secure_getenv("CALLTAILOR_JIT");
  if (!Value)
    return;
  std::istringstream Words(Value);
  for (std::string One; std::getline(Words, One, ',');)
    if (One == "off")
      IsOff = true;
    else if (One == "log")
      Logs = true;
    else if (One == "perf")
      WritesPerfMap = true;
    else if (One != "eager") // Each new key waits for its copy anyway.
      writeLine("CALLTAILOR_JIT has '" + One +
                "'; its words are off, eager, log and perf");
}

template <class... Arguments> static std::string toText(Arguments... Given) {
  char Text[32];
  return {Text, std::to_chars(Text, std::end(Text), Given...).ptr};
}

template <class Real> static Real asReal(uint64_t Bits) {
  Real Value = 0;
  std::memcpy(&Value, &Bits, sizeof Value);
  return Value;
}

static std::string describe(const KeyWord &Part, uint64_t Value) {
  unsigned Unused = 64 - Part.Bits;
  if (Part.Is == KeyWord::Real)
    return Part.Bits == 32 ? toText(asReal<float>(Value))
                           : toText(asReal<double>(Value));
  if (Part.Is != KeyWord::Integer)
    return "0x" + toText(Value, 16);
  if (Part.Bits == 1)
    return Value != 0 ? "true" : "false";
  return toText(static_cast<int64_t>(Value << Unused) >> Unused);
}

void Settings::log(const std::string &Text) const {
  if (Logs)
    writeLine(Text);
}

void Settings::log(const Site &At, const uint64_t *Key,
                   const std::string &Text) const {
  if (!Logs)
    return;
  std::string Line = std::string("'") + At.Name + "' with ";
  for (uint64_t Index = 0; Index < At.KeyLength; ++Index)
    Line += std::string(Index > 0 ? ", " : "") + At.Key[Index].Name + " = " +
            describe(At.Key[Index], Key[Index]);
  writeLine(Line + " " + Text);
}

} // namespace calltailor::jit
