#include "runtime/library/Settings.h"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <unistd.h>

namespace calltailor::jit {

/// Removes and returns what comes before \p Separator, which goes too.
static std::string_view takeUpTo(std::string_view &Text, char Separator) {
  std::string_view Front = Text;
  Front.remove_suffix(Text.size() -
                      std::min(Text.find(Separator), Text.size()));
  Text.remove_prefix(std::min(Front.size() + 1, Text.size()));
  return Front;
}

bool Settings::setDumpFolder(std::string_view Path) {
  char Here[PATH_MAX] = "";
  return !Path.empty() && (Path[0] == '/' || getcwd(Here, sizeof Here)) &&
         std::snprintf(DumpFolder, sizeof DumpFolder, "%s/%.*s", Here,
                       static_cast<int>(Path.size()), Path.data()) < PATH_MAX;
}

bool Settings::applyWord(std::string_view Word, bool &TurnsOff) {
  std::string_view Value = Word, Name = takeUpTo(Value, '=');
  uint32_t Number = 0;
  bool IsNumber =
      std::from_chars(Value.begin(), Value.end(), Number).ptr == Value.end() &&
      Number > 0 && Number <= INT_MAX;
  if (Word == "off") {
    TurnsOff = true;
  } else if (Word == "eager") {
    Mode = Policy::Eager;
  } else if (Word == "log") {
    Logs = true;
  } else if (Word == "perf") {
    WritesPerfMap = true;
  } else if (Name == "hot" && IsNumber) {
    Mode = Policy::Counting;
    Hot = Number;
  } else if (Name == "max-seconds" && IsNumber) {
    MaxSeconds = Number;
  } else if (Name == "max-megabytes" && IsNumber) {
    MaxMegabytes = Number;
  } else {
    return Word.empty() || (Name == "dump" && setDumpFolder(Value));
  }
  return true;
}

std::string_view Settings::apply(std::string_view Text) {
  std::string_view Unknown;
  bool TurnsOff = false;
  while (!Text.empty())
    if (std::string_view Word = takeUpTo(Text, ',');
        !applyWord(Word, TurnsOff) && Unknown.empty())
      Unknown = Word;
  if (TurnsOff)
    Mode = Policy::Off;
  return Unknown;
}

} // namespace calltailor::jit
