// The cursor is a field of a local iterator, which handlers read through a pointer and one hook may be given.
// RUN: %cc -O2 %s -o %t && %t
#include "expect.h"

enum { Byte, Word, Custom };
struct Walk;
struct Column {
  unsigned char kind, offset;
};
struct Table {
  const struct Column *columns;
  unsigned count;
  unsigned (*hook)(const struct Walk *);
};
struct Walk {
  const struct Table *table;
  unsigned index, kind;
  const unsigned char *row, *cell;
};
static int interpreted;

static int settle(struct Walk *walk) {
  if (walk->index == walk->table->count)
    return 0;
  walk->kind = walk->table->columns[walk->index].kind;
  walk->cell = walk->row + walk->table->columns[walk->index].offset;
  return 1;
}

NOINLINE static unsigned cellValue([[always_specialize]] const struct Walk *walk) {
  interpreted += !FOLDED(walk->kind);
  switch (walk->kind) {
  case Byte: return walk->cell[0];
  case Word: return walk->cell[0] + 256 * walk->cell[1];
  default: return walk->table->hook(walk);
  }
}

NOINLINE static unsigned total([[always_specialize]] const struct Table *table, const unsigned char *row) {
  unsigned sum = 0;
  for (struct Walk walk = {.table = table, .row = row}; settle(&walk); ++walk.index)
    sum += cellValue(&walk);
  return sum;
}
static const struct Table narrow = {(const struct Column[]){{Byte, 0}, {Word, 1}, {Byte, 3}}, 3};
static const struct Table wide = {(const struct Column[]){{Word, 0}, {Word, 2}, {Byte, 1}, {Byte, 0}}, 4};

int main(void) {
  unsigned char row[] = {OPAQUE(1), OPAQUE(2), OPAQUE(3), OPAQUE(4)};
  EXPECT(total(&narrow, row) == 775 && total(&wide, row) == 1543);
  EXPECT(interpreted == 0);
}
