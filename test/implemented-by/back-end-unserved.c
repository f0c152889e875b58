// A call of the back end that cannot be served is a warning at the attribute.
// RUN: %cc -O2 -fno-math-errno -DSHARED %s -o %t -lm 2>&1 | FileCheck %s --check-prefix=SHARED && timeout 5 %t
// RUN: %cc --target=avr -mmcu=atmega328 -O2 -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=AVR
#ifdef SHARED
__attribute__((noinline)) double ownPower(double x, int n) { return __builtin_powi(x, n); }
// SHARED: :[[#@LINE+1]]:3: warning: a call of '__powidf2' in 'main' does not reach 'ownPower': the back end makes it, and other code in this module needs the original; move the implementation to a file of its own, outside full LTO
[[implemented_by(ownPower)]] double __powidf2(double, int); // NOLINT(bugprone-reserved-identifier)
int main(int count, char **) { return __builtin_powi(count, count) < 0; }
#else
float romAdd(float, float);
// AVR: :[[#@LINE+1]]:3: warning: a call of '__addsf3' in 'sum' does not reach 'romAdd': the back end makes it, and on this target no function can forward it
[[implemented_by(romAdd)]] float __addsf3(float, float); // NOLINT(bugprone-reserved-identifier)
float sum(float a, float b) { return a + b; }
#endif
