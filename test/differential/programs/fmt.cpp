// Formats numbers, text and ranges. With an argument, repeats that many times.
#define FMT_HEADER_ONLY
#include <cstdlib>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <vector>

int main(int count, char **arguments) {
  std::string text;
  for (long turn = count > 1 ? std::strtol(arguments[1], nullptr, 10) : 1; turn > 0; --turn) {
    text.clear();
    for (int i = 1; i < 200; i += 7)
      text += fmt::format("{:>6} {:#x} {:08.3f} {:e} {:*^12} {} {}\n", i, i * i, i / 7.0, i * 1e10, "mid", 0.1f * i,
                          std::vector{i, -i});
  }
  fmt::print("{}", text);
}
