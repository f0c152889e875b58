// An implementation that would call itself through another file does not link, until that helper is marked.
// DEFINE: %{build} = %cc $FLAGS -c -DBLOCKS %s -o %t.blocks.o && %cc $FLAGS -c %s -o %t.o
// RUN: printf '[implemented_by]\nfun:malloc=trackedMalloc\n' > %t.marks
// RUN: FLAGS="-O2 %arg-marks=%t.marks"; %{build} && not clang %t.o %t.blocks.o -o %t 2>&1 | FileCheck %s
// RUN: FLAGS="-O0 %arg-marks=%t.marks"; %{build} && not %link %t.blocks.o %t.o -o %t 2>&1 | FileCheck %s
// RUN: FLAGS="-O2 -flto %arg-marks=%t.marks"; %{build} && not %link %t.o %t.blocks.o -o %t 2>&1 | FileCheck %s
// RUN: FLAGS="-O2 -DMARKED %arg-marks=%t.marks"; %{build} && clang %t.o %t.blocks.o -o %t && timeout 10 %t
// RUN: printf '[calls_original]\nfun:newBlock\n' >> %t.marks
// RUN: FLAGS="-O0 %arg-marks=%t.marks"; %{build} && clang %t.o %t.blocks.o -o %t && timeout 10 %t
// RUN: FLAGS="-O2 -flto %arg-marks=%t.marks"; %{build} && %link -O2 %t.o %t.blocks.o -o %t && timeout 10 %t
// CHECK: calltailor: trackedMalloc calls itself through newBlock; mark that calls_original
#include "expect.h"
#include <calltailor/attributes.h>

#ifdef MARKED
CALLTAILOR_CALLS_ORIGINAL
#endif
void *newBlock(size_t size);
void *trackedMalloc(size_t size), *newText(void);
size_t rounded(size_t size);

#ifdef BLOCKS
NOINLINE static void *allocate(size_t size) { return malloc(size); }
void *newBlock(size_t size) { return allocate(size); }
void *newText(void) { return allocate(8); }
size_t rounded(size_t size) { return (size + 7) / 8 * 8; }
#else
static volatile size_t total;
void *trackedMalloc(size_t size) { return total += size, newBlock(rounded(size)); }
int main(void) { EXPECT(OPAQUE(malloc(10)) && total == 10 && OPAQUE(newText()) && total == 18); }
#endif
