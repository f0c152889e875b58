// A jump with two constant targets keeps the cursor, even if the register that it tests starts as a constant.
// RUN: %cc -O2 %s -o %t && %t
#include "expect.h"

enum { Fetch, Fork, Answer };
struct Rule {
  unsigned char kind, ifSame, otherwise, operand;
};
static int interpreted;

NOINLINE static int classify([[always_specialize]] const struct Rule *rule, const unsigned char *record) {
  for (unsigned held = 0;; ++rule) {
    interpreted += !FOLDED(rule->kind);
    switch (rule->kind) {
    case Fetch: held = record[rule->operand]; break;
    case Fork: rule += held == rule->operand ? rule->ifSame : rule->otherwise; break;
    default: return rule->operand;
    }
  }
}
static const struct Rule both[] = {{Fetch, 0, 0, 0}, {Fork, 0, 3, 7},   {Fetch, 0, 0, 1},
                                   {Fork, 0, 1, 9},  {Answer, 0, 0, 1}, {Answer, 0, 0, 2}};
static const struct Rule either[] = {{Fetch, 0, 0, 0}, {Fork, 2, 0, 7},   {Fetch, 0, 0, 1},
                                     {Fork, 0, 1, 9},  {Answer, 0, 0, 3}, {Answer, 0, 0, 4}};

int main(void) {
  unsigned char record[] = {OPAQUE(7), OPAQUE(8)};
  EXPECT(classify(both, record) == 2 && classify(either, record) == 3);
  EXPECT(interpreted == 0);
}
