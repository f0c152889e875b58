// Code without marks gives the same bytes as without the plugin, also as an LTO object with debug info.
// RUN: clang -std=gnu2x -fverify-intermediate-code -O2 -g -flto -c %s -o %t.o && mv %t.o %t.plain.o
// RUN: %cc -O2 -g -flto -c %s -o %t.o && cmp %t.o %t.plain.o
// RUN: %cc -O2 -g -flto %arg-max-clones=5 -c %s -o %t.o && cmp %t.o %t.plain.o
int triple(int x) { return 3 * x; }
