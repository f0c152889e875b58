// Three log lines with literal formats, for the formatter that a macro selects. It is C and C++.
#include "../libraries/driver.h"

#if defined(SQLITE)
#include "sqlite3.h"
#define PRINT(to, ...) strlen(sqlite3_snprintf(100, to, __VA_ARGS__))
#elif defined(LIBCURL)
#include <curl/mprintf.h>
#define PRINT(to, ...) curl_msnprintf(to, 100, __VA_ARGS__)
#else
#include "absl/strings/str_format.h"
#define PRINT(to, ...) absl::SNPrintF(to, 100, __VA_ARGS__)
#endif

static const char *names[] = {"index.html", "a", "images/logo.png", "api/v2/users"};

#ifdef __cplusplus
extern "C" uint64_t work();
#endif
uint64_t work(void) {
  uint64_t sum = 0;
  char line[600];
  for (int i = 0; i < 2000; ++i) {
    unsigned v = i * 2654435761u;
    int n = PRINT(line, "GET /%s status=%d bytes=%u\n", names[i & 3], 200 + i % 300, v >> 12);
    n += PRINT(line + n, "%02d:%02d:%02d", i % 24, i % 60, v % 60);
    n += PRINT(line + n, "id=%08x [%5d]", v, i);
    sum = mix_bytes(sum, line, n);
  }
  return sum;
}

int main(void) { return measure(work); }
