// Built for size, the calls share one body without the conversions that none of them uses, and print the same.
// RUN: clang %include -std=gnu2x -w -Os %s -o %t.plain && %t.plain > %t.expected
// RUN: for level in -Os -Oz; do %cc $level %s -o %t && %t | cmp - %t.expected && \
// RUN:   clang %include -std=gnu2x -w $level -c %s -o %t.plain.o && %cc $level -c %s -o %t.o && \
// RUN:   llvm-size %t.plain.o %t.o | awk 'NR == 2 { plain = $1 } NR == 3 { exit !($1 < plain) }' || exit 1; done
// RUN: %cc -Os -c %s -o %t.o %says "'print' is made smaller: its calls share one body, without the code that none of them runs"
// One format that is known only at run time needs it all.
// RUN: %cc -Os -DTYPED %s -o %t %says "it is built for size, and a copy for its data would make the program larger"
// RUN: %t '%f' | grep '^2.500000'
// So may another file.
// RUN: %cc -Os -Dstatic= -c %s -o %t.o %says "it is built for size, and other files may need all of its general body; make it static, or use -flto=full"
#include "formatter.h"
#include <stdio.h>

void sendByte(char byte) { putchar(byte); }

int main(int count, char **words) {
#ifdef TYPED
  print(words[1], 2.5);
#endif
  print("up %u ms\n", count * 1000);
  print("%s at %04x\n", count ? "idle" : "busy", count * 77);
  print("queue %3u of %3u\n", count, count * 9);
  print("%s: %x, %s\n", words[1] ? "one" : "none", count * 255, "done");
  print("%u %u %u\n", count, count + 1, count + 2);
}
