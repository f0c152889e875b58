// Large copies and comparisons reach the implementations, and small ones stay in place, on any target.
// RUN: %cc -O2 -S %s -o - | FileCheck %s --implicit-check-not='{{(call|jmp).*(mem|bcmp)}}'
// RUN: %cc -O0 -c %s -o %t.o && llvm-nm -u %t.o | not grep ' mem'
// RUN: %cc -Oz -ffreestanding --target=thumbv6m-none-eabi -c %s -o %t.o && llvm-nm -u %t.o | not grep mem
typedef __SIZE_TYPE__ size_t;
void *ownCopy(void *, const void *, size_t), *ownMove(void *, const void *, size_t);
int ownCompare(const void *, const void *, size_t);
void *memcpy(void *, const void *, size_t) __attribute__((implemented_by(ownCopy)));
void *memmove(void *, const void *, size_t) __attribute__((implemented_by(ownMove)));
int memcmp(const void *, const void *, size_t) __attribute__((implemented_by(ownCompare)));
struct Small {
  char bytes[24];
};
struct Large {
  char bytes[2000];
};

// CHECK-LABEL: small:
// CHECK-NOT: own
void small(struct Small *to, const struct Small *from) {
  *to = *from;
  __builtin_memmove(to + 1, from + 1, sizeof *to);
}
// CHECK-LABEL: large:
// CHECK: ownCopy
void large(struct Large *to, const struct Large *from) { *to = *from; }
// CHECK-LABEL: same:
// CHECK: ownCompare
int same(const void *a, const void *b, size_t size) { return memcmp(a, b, size) == 0; }
