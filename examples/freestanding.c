// No C library, and no -fno-builtin: the calls that the compiler makes up reach our own loops. For x86-64 Linux.
//   clang-22 -O2 -nostdlib -static -fplugin=calltailor-22.so freestanding.c
#include <calltailor/attributes.h>
#include <stddef.h>

static void *copyBytes(void *to, const void *from, size_t count) {
  for (size_t i = 0; i < count; ++i)
    ((char *)to)[i] = ((const char *)from)[i];
  return to;
}
static void *fillBytes(void *to, int value, size_t count) {
  for (size_t i = 0; i < count; ++i)
    ((char *)to)[i] = (char)value;
  return to;
}
CALLTAILOR_IMPLEMENT_LIBC(void *, memcpy, (void *, const void *, size_t), copyBytes);
CALLTAILOR_IMPLEMENT_LIBC(void *, memset, (void *, int, size_t), fillBytes);

struct Frame {
  char pixels[8192];
} front, back;

__attribute__((noinline)) void paint(struct Frame *frame, char shade) {
  for (size_t i = 0; i < sizeof frame->pixels; ++i) // Becomes memset.
    frame->pixels[i] = shade;
}
__attribute__((noinline)) void show(struct Frame *to, const struct Frame *from) { *to = *from; } // Becomes memcpy.

__attribute__((force_align_arg_pointer)) void _start(void) {
  enum { SystemExit = 60 };
  paint(&back, 7);
  show(&front, &back);
  __asm__ volatile("syscall" : : "a"(SystemExit), "D"(front.pixels[8191] != 7));
}
