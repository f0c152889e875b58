"""Machines whose cursor leaves the loop and comes back: they yield, call and backtrack through memory.

An instruction is an operation and an operand. Every jump costs fuel, so every program ends.
"""
from .program import block, main_function, one_file

TYPES = """\
#include <setjmp.h>
#include <stdlib.h>
typedef unsigned char Code;
typedef struct Frame {{ {cursor} pc; unsigned char tag; unsigned acc; struct Frame *up; }} Frame;
typedef struct {{ {cursor} pc; {cursor} link; unsigned fuel, depth, acc; Frame *top; unsigned char *out; }} Machine;
static volatile unsigned port;
static jmp_buf handler;
static {cursor} place;
NOINLINE static void quit(void) {{ longjmp(handler, 1); }}
static void idle(Machine *m) {{ m->acc += 3; }}
static void step(Machine *m) {{ m->acc ^= 5; if (m->fuel) --m->fuel, m->pc = place; }}
static void (*volatile hooks[])(Machine *) = {{idle, step}};
static {cursor} same({cursor} at) {{ return at; }}
static {cursor} (*volatile echo)({cursor}) = same;
NOINLINE static unsigned sum(const char *from, const char *to) {{ return from == to ? 1 : *from + to[-1]; }}"""
# For each kind of stack: its declarations, how to get a new frame f, the top frame, and how to drop it.
STACKS = [("", "Frame *f = malloc(sizeof *f); f->up = m->top; m->top = f;", "m->top", "m->top = f->up; free(f);"),
          ("", "Frame *f = m->top + m->depth;", "m->top + m->depth - 1", ""),
          ("Frame frames[6];", "Frame *f = frames + m->depth;", "frames + m->depth - 1", ""),
          ("Frame frames[6], *top = frames; m->depth = 0;", "Frame *f = top++;", "top - 1", "--top;")]
CONDITIONS = ["acc & 1", "acc % 3 == 0", "port & 2", "acc % 7 > arg % 7"]


def handlers(rng, stack):
    """In these, PC is the cursor, which is past the instruction, and AT(n) is the place of instruction n."""
    _, push, top, pop = stack

    def maybe():
        return rng.choice(CONDITIONS)

    def save(place, tag):
        return f"{push} ++m->depth; f->pc = {place}; f->tag = {tag}; f->acc = acc;"

    restore = rng.choice(["PC = f->pc; acc += f->tag;",
                          "switch (f->tag) { case 1: PC = f->pc; acc += 7; break; "
                          "case 2: acc = f->acc + 1; PC = f->pc; break; default: PC = f->pc; acc *= 3; }"])
    return [f"if (({maybe()}) && m->fuel) {{ --m->fuel; PC = AT(arg); }}",
            f"if (m->fuel) {{ --m->fuel; PC = ({maybe()}) ? AT(arg) : PC; }}",
            f"if (m->fuel && m->depth < 6) {{ --m->fuel; {save('PC', 1)} PC = AT(arg); }}",
            f"if (m->fuel && m->depth < 6) {{ --m->fuel; {save('AT(arg)', '2 + arg % 2')} }}",
            f"if (m->depth && ({rng.choice(['1', maybe()])})) {{ Frame *f = {top}; {restore} --m->depth; {pop} }}",
            "if (m->fuel) { --m->fuel; m->link = PC; PC = AT(arg); }",
            "if (m->fuel) { --m->fuel; PC = m->link; }",
            f"if ({rng.choice(['1', maybe()])}) {{ m->pc = PC; m->acc = acc; YIELD }}",
            f"m->pc = PC; m->acc = acc; place = AT(arg); hooks[{rng.choice(['0', 'arg % 2', 'acc % 2'])}](m); "
            "PC = m->pc; acc = m->acc;",
            "m->out[acc % 8] = arg;",
            "if (m->fuel) { --m->fuel; __typeof__(m->pc) to = AT(arg); m->pc = PC; "
            f"__builtin_memcpy(({maybe()}) ? OPAQUE((void *)&m->pc) : m->out, &to, sizeof to); "
            "PC = m->pc; __builtin_memset(m->out, 0, 8); }",
            "PC = echo(PC);",
            f"if (({maybe()}) && m->fuel) {{ --m->fuel; PC = OPAQUE(AT(arg)); }}",
            "{ char text[24]; __builtin_memset(text, arg, sizeof text); acc += sum(text, text + width); }",
            "m->acc = acc; m->pc = PC; if (!setjmp(handler)) quit(); acc = m->acc + 1; PC = m->pc;"]


def write(rng, _has_cxx_library):
    is_index = rng.random() < 0.35
    stack = rng.choice(STACKS)
    home = rng.choice(["pc", "pc", "m->pc", "where"])
    cursor = "unsigned" if is_index else "const Code *"
    cases = [case for case in handlers(rng, stack) if rng.random() < (0.15 if "setjmp" in case else 0.55)]
    cases += [f"acc = acc * {2 * n + 3} + arg + port; port = acc >> {n % 13}; acc ^= port * {n + 2};"
              for n in range(rng.choice([2, 16, 30]))]
    fetch = "code[PC{}]" if is_index else "(PC{})[0]"
    # A local stack does not outlive a yield.
    macros = [f"#define PC {home}", f"#define AT(n) ({'' if is_index else 'code + '}2 * (n))",
              f"#define YIELD {'m->depth = 0; ' if stack[0] else ''}return 1;", f"static {cursor} where;"]
    loop = block("for (;;)", [f"unsigned op = {fetch.format('')}, arg = {fetch.format(' + 1')};", "PC += 2;", block(
        "switch (op)", ["case 0: m->acc = acc; return 0;",
                        *(f"case {number}: {case} break;" for number, case in enumerate(cases, 1))])])
    linkage = rng.choice(["static ", ""])
    run = block(f"{linkage}NOINLINE int run(MARK const Code *code, Machine *m, int first, int width)",
                [f"{cursor} pc; unsigned acc = m->acc; {stack[0]}", "if (first) m->link = AT(0);",
                 rng.choice(["PC = first ? AT(0) : m->pc;", "if (first) m->pc = AT(0); PC = m->pc;"]), loop])
    programs, statements = [], []
    special = sum("port = acc" not in case for case in cases)
    for index in range(rng.randint(1, 3)):
        length = rng.randint(3, 24)
        steps = [f"{rng.randint(1, rng.choice([max(special, 1), len(cases)]))}, {rng.randint(0, length)}"
                 for _ in range(length)]
        programs.append(f"static const Code program{index}[] = {{{', '.join(steps)}, 0, 0}};")
        statements.append(block("for (unsigned seed = 0; seed < 6; ++seed)", [
            "unsigned char out[8] = {0}; Machine *m = OPAQUE((Machine *)calloc(1, sizeof *m));",
            "m->top = calloc(6, sizeof *m->top), m->out = out, m->fuel = 40, m->acc = h + seed;",
            f"for (int first = 1; run(&program{index}[0], m, OPAQUE(first), OPAQUE(9)); first = 0) MIX(m->acc);",
            "MIX(m->acc), MIX(m->fuel), MIX(out[seed]);"]))
    return one_file(rng, [TYPES.format(cursor=cursor), *macros, run, *programs, main_function(statements)])
