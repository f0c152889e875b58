// libfmt: three log lines with literal formats; -DBY_HAND uses FMT_COMPILE.
#define FMT_HEADER_ONLY
#include <fmt/compile.h>
#include <fmt/format.h>
#include <string_view>

#include "../workloads/workload.h"

enum { REPEATS = 2000 };
#ifdef BY_HAND
#define FORMAT(text) FMT_COMPILE(text)
#else
#define FORMAT(text) text
#endif
static const char *names[] = {"index.html", "a", "images/logo.png", "api/v2/users"};

extern "C" __attribute__((noinline)) uint64_t work() {
  uint64_t sum = 0;
  char line[600];
  for (int i = 0; i < REPEATS; ++i) {
    unsigned v = i * 2654435761u;
    char *p = fmt::format_to(line, FORMAT("GET /{} status={} bytes={}\n"), names[i & 3], 200 + i % 300, v >> 12);
    p = fmt::format_to(p, FORMAT("{:02}:{:02}:{:02}"), i % 24, i % 60, v % 60);
    p = fmt::format_to(p, FORMAT("id={:08x} [{:5}]"), v, i);
    sum = sum * 3 + std::hash<std::string_view>()(std::string_view(line, p - line));
  }
  return sum;
}

int main() { return measure(work); }
