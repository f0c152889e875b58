// Formats a million log lines with stb_sprintf. docs/tutorial.md speeds it up.
#define STB_SPRINTF_IMPLEMENTATION
#include <stb/stb_sprintf.h>
#include <stdio.h>
#include <time.h>

const char *clock_format = "%02d:%02d:%02d ";

__attribute__((noinline)) int log_line(char *out, int second, const char *path, int status) {
  int length = stbsp_sprintf(out, clock_format, second / 3600 % 24, second / 60 % 60, second % 60);
  return length + stbsp_sprintf(out + length, "GET /%s %d\n", path, status);
}

int main(void) {
  static const char *const Paths[] = {"index.html", "logo.png", "api/users"};
  char line[100];
  long bytes = 0;
  clock_t start = clock();
  for (int i = 0; i < 1000000; ++i)
    bytes += log_line(line, i, Paths[i % 3], 200 + i % 305);
  printf("%s%ld bytes in %ld ms\n", line, bytes, (long)(clock() - start) * 1000 / CLOCKS_PER_SEC);
}
