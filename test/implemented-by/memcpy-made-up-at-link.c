// The memcpy that the link's inliner makes up for a struct passed by value reaches the implementation.
// RUN: %cc -O2 -fPIC -fvisibility=hidden -flto -c %s -o %t.a.o && %cc -O2 -fPIC -fvisibility=hidden -flto -c -DOTHER %s -o %t.b.o
// RUN: %link -O2 -flto -shared -nostdlib %t.a.o %t.b.o -o %t.so && llvm-nm -u %t.so | FileCheck %s --implicit-check-not=memcpy
// CHECK: U show
typedef __SIZE_TYPE__ size_t;
void *ownCopy(void *, const void *, size_t);
[[implemented_by(ownCopy)]] void *memcpy(void *, const void *, size_t);
struct Page {
  char bytes[4096];
};
void show(struct Page *), stamp(struct Page);
#ifdef OTHER
void stamp(struct Page page) { page.bytes[0] = 1, show(&page); }
#else
__attribute__((visibility("default"))) void use(struct Page *page) { stamp(*page); }
#endif
