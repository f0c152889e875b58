// The linker takes an inline function from another file, where it answers otherwise than in this one.
// DEFINE: %{case} =
// DEFINE: %{try} = for level in -Os -Oz; do \
// DEFINE:   %cxx $level %{case} -DOTHER -c %s -o %t.other.o && \
// DEFINE:   %cxx $level %{case} -ffunction-sections %t.other.o %s -o %t && %t || exit 1; done
// RUN: %{try}
// RUN: %cxx -Os -c %s -o %t.o %says "is made smaller"
// REDEFINE: %{case} = '-DMARK=[[always_specialize]]'
// RUN: %{try}
// REDEFINE: %{case} = -DBY_POINTER
// RUN: %{try}
// REDEFINE: %{case} = -DLINKAGE=
// RUN: %{try}
// REDEFINE: %{case} = -DLINKAGE= -DSMALL
// RUN: %{try}
// RUN: %cxx -Oz %{case} -ffunction-sections -c %s -o %t.o %says "is split"
#include "expect.h"

#define TIMES4(x) x x x x
#ifdef SMALL
#define BULK(x) x x
#else
#define BULK(x) TIMES4(TIMES4(x x))
#endif
#ifndef MARK
#define MARK
#endif
#ifndef LINKAGE
#define LINKAGE static
#endif

int level();
extern volatile long port;

inline int choose(MARK const char *at) {
  int asked = level();
  if (*at == 'z') {
    BULK(port = port + printf("z");)
  }
  return *at == 'a' && !(__builtin_constant_p(asked) && asked == 0) ? 'q' : *at;
}

#ifdef OTHER
int other(const char *at) { return OPAQUE(&choose)(at); }
#else
int level() { return 0; }
volatile long port, done;

struct Program {
  const char *text;
#ifdef BY_POINTER
  int (*choose)(const char *) = ::choose;
#endif
};

NOINLINE LINKAGE void run([[always_specialize]] const Program *program) {
  for (const char *at = program->text; *at; ++at) {
#ifdef BY_POINTER
    int letter = program->choose(at);
#else
    int letter = choose(at);
#endif
    if (letter == 'q') {
      TIMES4(TIMES4(TIMES4(printf("slow %ld\n", port);)))
      done = done + 1;
    } else if (letter == 'a') {
      done = done + 1;
    } else {
      printf("%ld\n", port);
    }
  }
  TIMES4(TIMES4(TIMES4(TIMES4(port = port + 1;))))
}

// LLVM inlines a function that has one call.
NOINLINE int again(const char *at) { return choose(at) + choose(at + 1); }

int main() {
  static constexpr Program all[] = {{"a*l*"}, {"a**l**"}, {"al**"}, {"a*l***"}, {"a*l*l*"}};
  run(all), run(all + 1), run(all + 2), run(all + 3), run(all + 4);
  EXPECT(done == 5);
}
#endif
