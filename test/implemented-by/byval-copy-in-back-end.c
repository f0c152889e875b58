// The memcpy that the back end makes up for a struct passed by value reaches the implementation.
// RUN: %cc --target=powerpc64le-linux-gnu -O2 -c %s -o %t.o && llvm-nm -u %t.o | FileCheck %s --implicit-check-not=memcpy
// RUN: %cc --target=sparc-linux-gnu -O2 -c %s -o %t.o && llvm-nm -u %t.o | FileCheck %s --implicit-check-not=memcpy
// CHECK: U stamp
typedef __SIZE_TYPE__ size_t;
void *ownCopy(void *, const void *, size_t);
[[implemented_by(ownCopy)]] void *memcpy(void *, const void *, size_t);
struct Page {
  char bytes[4096];
};
void stamp(struct Page);
void use(struct Page *page) { stamp(*page); }
