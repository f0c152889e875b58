// Malformed formats make a recursive parser lose its cursor. Its levels are then not written out, each with its general
// code, while well-formed formats are still evaluated, however many there are.
// RUN: %cc -O2 -c %s -o %t.o && llvm-size %t.o | awk 'END { exit !($1 < 20000) }'
// RUN: %cc -O2 -DWELL_FORMED -c %s -o %t.o -Rpass=calltailor -fno-caret-diagnostics 2>&1 \
// RUN:   | grep -c "'build' has a loop evaluated" | grep -x 10
#include <stdarg.h>
#include <stddef.h>
struct Token {
  int place, kind;
};
struct Reader {
  const char *at;
  struct Token before, now, ahead;
  int place, failed;
};
void *makeList(void), *makeMap(void), *makeNumber(int), *makeText(const char *);
int append(void *list, void *item), insert(void *map, const char *key, void *item);
void drop(void *);

void note(int, const char *, va_list);
static void report(struct Reader *r, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  note(r->now.place, format, arguments);
  va_end(arguments);
}
static void forward(struct Reader *r) {
  r->before = r->now;
  if (r->ahead.place) {
    r->now = r->ahead, r->ahead.place = 0;
    return;
  }
  if (!r->now.kind && !*r->at)
    return;
  for (++r->place; *r->at == ' ' || *r->at == ',' || *r->at == ':'; ++r->at)
    ++r->place;
  r->now = (struct Token){r->place, *r->at};
  r->at += *r->at != 0;
}
static int peek(struct Reader *r) {
  forward(r);
  int kind = r->now.kind;
  r->ahead = r->now, r->now = r->before;
  return kind;
}
static void *value(struct Reader *r, va_list *arguments);
static void *list(struct Reader *r, va_list *arguments) {
  void *result = makeList();
  for (forward(r); r->now.kind != ']'; forward(r)) {
    if (!r->now.kind)
      return report(r, "unexpected %c", r->now.kind), drop(result), NULL;
    int isOptional = peek(r) == '*';
    void *item = value(r, arguments);
    if (!item)
      r->failed |= !isOptional;
    else if (r->failed)
      drop(item);
    else if (append(result, item))
      report(r, "unexpected %c", r->now.kind), r->failed = 1;
  }
  return r->failed ? drop(result), NULL : result;
}
static void *map(struct Reader *r, va_list *arguments) {
  void *result = makeMap();
  for (forward(r); r->now.kind != '}'; forward(r)) {
    if (r->now.kind != 's')
      return report(r, "unexpected %c", r->now.kind), drop(result), NULL;
    const char *key = va_arg(*arguments, const char *);
    forward(r);
    int isOptional = peek(r) == '*';
    void *item = value(r, arguments);
    if (!item)
      r->failed |= !isOptional;
    else if (r->failed)
      drop(item);
    else if (insert(result, key, item))
      report(r, "unexpected %c", r->now.kind), r->failed = 1;
  }
  return r->failed ? drop(result), NULL : result;
}
static void *value(struct Reader *r, va_list *arguments) {
  switch (r->now.kind) {
  case '[': return list(r, arguments);
  case '{': return map(r, arguments);
  case 'i': return makeNumber(va_arg(*arguments, int));
  case 's': return makeText(va_arg(*arguments, const char *));
  default: return report(r, "unexpected %c", r->now.kind), r->failed = 1, NULL;
  }
}
static void *build([[always_specialize]] const char *shape, ...) {
  struct Reader r = {shape};
  va_list arguments;
  va_start(arguments, shape);
  forward(&r);
  void *result = value(&r, &arguments);
  va_end(arguments);
  return result;
}
#define TEST(name, shape)                                                                                              \
  void *name(int i) { return build(shape, "a", "b", i, "c", i, i, i, i, i, i, i); }
#ifdef WELL_FORMED
#define END "]}"
#else
#define END "}}"
#endif
// clang-format off
#define FIVE(name, start) \
  TEST(name##0, start "[[i,i],[i,i]" END) TEST(name##1, start "[i,[i,i,i,i]" END) \
  TEST(name##2, start "[[i],[i,i,i]" END) TEST(name##3, start "[i,i,i,i,i,i" END) \
  TEST(name##4, start "[[i,[i,i],i]" END)
FIVE(a, "{s:{s:i},s:")
#ifdef WELL_FORMED
FIVE(b, "{s:{s:i}, s:")
#endif
