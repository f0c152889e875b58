// Firmware for a Cortex-M0, which cannot divide. It links with no library: the calls that the compiler makes up reach
// our own functions.
//   clang-22 --target=thumbv6m-none-eabi -Os -fno-unwind-tables -nostdlib -fuse-ld=lld -Wl,--entry=reset \
//     -fplugin=calltailor-22.so firmware.c
#include <calltailor/attributes.h>
#include <stddef.h>

static void *copyBytes(void *to, const void *from, size_t count) {
  for (size_t i = 0; i < count; ++i)
    ((char *)to)[i] = ((const char *)from)[i];
  return to;
}
static unsigned divide(unsigned number, unsigned by) {
  unsigned quotient = 0;
  for (int bit = 31; bit >= 0; --bit)
    if (number >> bit >= by) {
      number -= by << bit;
      quotient |= 1U << bit;
    }
  return quotient;
}
CALLTAILOR_IMPLEMENT_LIBC(void *, memcpy, (void *, const void *, size_t), copyBytes);
CALLTAILOR_IMPLEMENT_LIBC(unsigned, __aeabi_uidiv, (unsigned, unsigned), divide);

struct Samples {
  unsigned count, values[63];
} incoming = {3, {100, 200, 600}}, latest;
volatile unsigned output;

__attribute__((noinline)) unsigned average(void) {
  latest = incoming; // Becomes memcpy.
  unsigned sum = 0;
  for (unsigned i = 0; i < latest.count; ++i)
    sum += latest.values[i];
  return sum / latest.count; // Becomes __aeabi_uidiv, in the back end.
}

void reset(void) {
  for (;;)
    output = average();
}
