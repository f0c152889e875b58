// Firmware for qemu's lm3s6965evb, a Cortex-M3. It prints log lines by semihosting, with the formatter that a macro
// selects.
#ifdef NEWLIB
#include <stdio.h>
static struct _reent context;
#define PRINT(...) _snprintf_r(&context, line, sizeof line, __VA_ARGS__)
#else
#ifndef STB_SPRINTF_H_INCLUDE
#include "stb_sprintf.h"
#endif
#define PRINT(...) stbsp_snprintf(line, sizeof line, __VA_ARGS__)
#endif

enum { WRITE = 4, EXIT = 0x18, FINISHED = 0x20026 };

static void ask_host(int request, const void *argument) {
  register int number __asm__("r0") = request;
  register const void *value __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xab" : "+r"(number) : "r"(value) : "memory");
}

void reset(void) {
  static const char *const names[] = {"index.html", "a", "images/logo.png", "api/v2/users"};
  char line[100];
  for (int i = 0; i < 100; ++i) {
    unsigned v = i * 2654435761u;
    PRINT("GET /%s status=%d bytes=%u\n", names[i & 3], 200 + i % 300, v >> 12), ask_host(WRITE, line);
    PRINT("%02d:%02d:%02d ", i % 24, i % 60, v % 60), ask_host(WRITE, line);
    PRINT("id=%08x [%5d]\n", v, -i), ask_host(WRITE, line);
  }
  ask_host(EXIT, (void *)FINISHED);
}

__attribute__((used, section(".vectors"))) static void *const vectors[] = {(void *)0x20010000, reset};
