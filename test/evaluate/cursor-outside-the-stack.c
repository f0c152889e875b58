// The cursor is kept in a context that the caller owns. The loop is compiled, or a missed remark says that it stays.
// RUN: %cc -O2 -Rpass-missed=calltailor %s -o %t 2> %t.log
// RUN: %t || grep 'remark: ' %t.log
#include "expect.h"

static int interpreted;
struct Parser {
  const char *at;
};

NOINLINE static char next(struct Parser *parser) {
  while (*parser->at == ' ')
    ++parser->at;
  return *parser->at ? *parser->at++ : 0;
}

NOINLINE static int apply(struct Parser *parser, [[always_specialize]] const char *steps, int x) {
  parser->at = steps;
  for (char op; (op = next(parser));) {
    interpreted += !FOLDED(op);
    x = op == '+' ? x + 1 : op == '*' ? x * 3 : x / 2;
  }
  return x;
}

int main(void) {
  struct Parser *parser = OPAQUE((struct Parser *)malloc(sizeof *parser));
  EXPECT(apply(parser, "+ * + / * + + / * * + /", OPAQUE(1)) == 23 &&
         apply(parser, "* * + / + + * / + * /", OPAQUE(1)) == 16);
  EXPECT(interpreted == 0);
}
