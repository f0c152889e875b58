// Prints 2 if both functions are specialized, and less for each that is not.
#include <calltailor/attributes.h>
#include <stdio.h>

__attribute__((noinline)) int marked(CALLTAILOR_SPECIALIZE int n) { return __builtin_constant_p(n); }
__attribute__((noinline)) int listed(int n) { return __builtin_constant_p(n); }
int main(void) { printf("copies %d\n", (marked(1) && marked(2)) + (listed(1) && listed(2))); }
