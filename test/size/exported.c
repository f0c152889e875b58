// Built for size, an exported formatter links its floating-point part only if another file calls it.
// DEFINE: %{small} = -Os -g -ffunction-sections -fdata-sections -fuse-ld=lld -Wl,--gc-sections
// RUN: %cc %{small} %s -o %t %says "'stbsp_snprintf' is split: the linker can drop the part that this file's constants do not need"
// RUN: %t | FileCheck %s
// RUN: llvm-nm %t | not grep stbsp__real_to_str
// RUN: clang -std=gnu2x %{small} -w -DOTHER -c %s -o %t.other.o
// RUN: %cc %{small} %s %t.other.o -o %t && %t | FileCheck %s --check-prefixes=CHECK,OTHER
// RUN: llvm-nm %t | grep stbsp__real_to_str
// Any number of calls will do. Without a section for each function, the linker could drop nothing.
// RUN: %cc %{small} -DMANY %s -o %t && llvm-nm %t | not grep stbsp__real_to_str
// RUN: %cc %{small} -DMANY -DSTB_SPRINTF_STATIC %s -o %t && llvm-nm %t | not grep stbsp__real_to_str
// RUN: %cc %{small} -fno-function-sections %s -o %t %says "other files may need all of its general body"
// The loop over a string that is printed is no part of the verdict, where the calls share their handlers.
// RUN: %cc -O2 -DMANY -c %s -o %t.o -Rpass-missed=calltailor 2>&1 | not grep 'evaluated in part'
// A format with %f in this file keeps that part in the body.
// RUN: %cc %{small} -DFLOATS %s -o %t && %t | FileCheck %s --check-prefixes=CHECK,FLOATS
// OTHER: 2.50 1.000000e+03 0x1.800000p+0 other
// CHECK: GET /index status=00201 id=beef
// FLOATS: 0.125
#include <stdio.h>

#ifdef OTHER
int stbsp_snprintf(char *out, int size, const char *format, ...);

[[gnu::constructor]] static void other(void) {
  char line[100];
  stbsp_snprintf(line, sizeof line, "%.2f %e %a %s", 2.5, 1000.0, 1.5, "other");
  puts(line);
}
#else
#ifdef STB_SPRINTF_STATIC
static
#endif
    int stbsp_snprintf(char *out, int size, [[always_specialize]] const char *format, ...);
#define STB_SPRINTF_IMPLEMENTATION
#include <stb/stb_sprintf.h>

// The rest of the program. A split may add only a twentieth.
static const char usage[20000] = "usage: exported [PAGE]";

int main(int count, char **words) {
  if (count > 2)
    return fputs(usage + count % 3, stderr);
  char line[100];
  stbsp_snprintf(line, sizeof line, "GET /%s status=%05d id=%x", count > 1 ? words[1] : "index", 200 + count, 0xbeef);
  puts(line);
#ifdef MANY
#define THRICE(text) PRINT(text "a"), PRINT(text "b"), PRINT(text "c")
#define PRINT(text) stbsp_snprintf(line, sizeof line, text "%d %s", count, *words), puts(line)
  THRICE("1"), THRICE("2"), THRICE("3"), THRICE("4");
#endif
#ifdef FLOATS
  stbsp_snprintf(line, sizeof line, "%.3f", count / 8.0);
  puts(line);
#endif
}
#endif
