// An ordinary bytecode interpreter. One mark compiles each constant program that it is given.
//   clang-22 -O2 -fplugin=calltailor-22.so interpreter.c
#include <calltailor/attributes.h>
#include <stdio.h>
#include <time.h>

enum Opcode { Return, Set, Add, AddNumber, Triple, Halve, Copy, Jump, JumpIfOdd, JumpIfOne };
struct Instruction {
  enum Opcode opcode;
  int a, b;
};

static long run(CALLTAILOR_SPECIALIZE const struct Instruction *program, long input) {
  unsigned long r[4] = {0, input};
  for (const struct Instruction *next = program;;) {
    const struct Instruction *at = next++;
    switch (at->opcode) {
    case Return: return (long)r[at->a];
    case Set: r[at->a] = at->b; break;
    case Add: r[at->a] += r[at->b]; break;
    case AddNumber: r[at->a] += at->b; break;
    case Triple: r[at->a] *= 3; break;
    case Halve: r[at->a] /= 2; break;
    case Copy: r[at->a] = r[at->b]; break;
    case Jump: next = program + at->b; break;
    case JumpIfOdd: next = r[at->a] % 2 ? program + at->b : next; break;
    case JumpIfOne: next = r[at->a] == 1 ? program + at->b : next; break;
    }
  }
}

// The steps that the Collatz sequence takes from the input to 1.
static const struct Instruction collatz[] = {{JumpIfOne, 1, 8}, {AddNumber, 0, 1}, {JumpIfOdd, 1, 5},
                                             {Halve, 1, 0},     {Jump, 0, 0},      {Triple, 1, 0},
                                             {AddNumber, 1, 1}, {Jump, 0, 0},      {Return, 0, 0}};
// A Fibonacci number, by one turn for each bit of the input.
static const struct Instruction fibonacci[] = {{Set, 2, 1},  {JumpIfOne, 1, 7}, {Copy, 3, 0}, {Add, 0, 2},
                                               {Copy, 2, 3}, {Halve, 1, 0},     {Jump, 0, 1}, {Return, 0, 0}};

int main(void) {
  const clock_t start = clock();
  long sum = 0;
  for (long input = 1; input <= 200000; ++input)
    sum += run(collatz, input) + run(fibonacci, input);
  printf("%ld %.6f\n", sum, (double)(clock() - start) / CLOCKS_PER_SEC);
}
