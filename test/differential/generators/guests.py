"""Virtual machines with guest calls, for run time alone. Once one is hot, its inputs change: other types, other
targets of calls, and other code at an address that was released.

An instruction is four words: the operation, two registers and an operand. Every jump back and every call costs fuel.
"""
from .program import Taste, block, one_cxx_file, one_file

FUNCTIONS, REGISTERS, LONGEST = 4, 4, 14
TYPES = f"""\
#include <setjmp.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#if __has_attribute(jit_specialize)
#ifdef __cplusplus
extern "C" {{
#endif
void calltailor_release(const void *), calltailor_jit_wait(void);
#ifdef __cplusplus
}}
#endif
#define FREEZE calltailor_freeze
#define RELEASE calltailor_release
#define WAIT calltailor_jit_wait
#else
#define FREEZE(data, size) memcpy(malloc(size), data, size)
#define RELEASE(data) free((void *)(data))
#define WAIT() (void)0
#endif
typedef struct {{ unsigned char tag; union {{ unsigned n; float x; }}; }} Value;
typedef struct {{ const Word *code; const unsigned *constants; }} Function;
typedef struct {{ const Word *pc; unsigned at, function; }} Frame;
typedef struct {{
  const Word *code, *pc; unsigned at, fuel, depth, function, count, *alias, spare;
  Function functions[{FUNCTIONS}]; unsigned active[{FUNCTIONS}], targets[{FUNCTIONS}];
  Frame frames[8]; Value stack[{10 * REGISTERS}];
}} Machine;
static volatile unsigned port;
static unsigned phase, shared;
static jmp_buf handler;
static const void *const *labels;
static void load(Machine *m, unsigned function, unsigned source);
static unsigned number(const Value *v) {{ return v->tag == 1 ? (unsigned)v->x : v->tag == 2 ? 7 : v->n; }}
NOINLINE static void idle(Machine *m) {{ m->spare += 3; }}
static void retag(Machine *m) {{ Value *v = m->stack + m->depth * {REGISTERS}; v->n = number(v), v->tag = 0; }}
static void (*volatile hooks[])(Machine *) = {{idle, retag}};
static unsigned search(const Machine *m, unsigned key) {{
  for (unsigned i = 0; i < {FUNCTIONS}; ++i) if (m->targets[i] == key % 5) return i;
  if (key % 64 == phase) return m->spare;
  return 9;
}}"""
# For each form of cursor: its declaration, the current instruction, a jump by d words, and how it is saved and set.
CURSORS = {
    "local": ("const Word *pc = START;", "pc", "pc += (d)", "f->pc = pc", "pc = f->pc", "pc = CODE"),
    "field": ("m->pc = START;", "m->pc", "m->pc += (d)", "f->pc = m->pc", "m->pc = f->pc", "m->pc = CODE"),
    "index": ("const Word *code = START; unsigned at = 0;", "(code + at)", "at += (d)", "f->at = at",
              "code = CODE, at = f->at", "code = CODE, at = 0"),
    "index in a field": ("m->code = START; m->at = 0;", "(m->code + m->at)", "m->at += (d)", "f->at = m->at",
                         "m->code = CODE, m->at = f->at", "m->code = CODE, m->at = 0")}
LOCALS = {"double": "wide = (wide + A->tag + c) / 3;", "unsigned char": "wide += c;", "bool": "wide = !wide;",
          "unsigned long": "wide = wide * 5 + a;", "float": "wide = wide / 2 + k[c % 4] % 7;"}
CONDITIONS = ["A->tag == 0", "B->tag != 1", "number(A) & 1", "number(B) % 5 == 0", "port & 2", "phase > 1",
              "phase == 2", "m->count % 16 == 3", "*m->alias & 4", "shared % 3 == 0", "c & 1",
              "number(A) < k[c % 4] % 100"]


def statement(rng, taste, kinds, depth=0):
    def choice():
        if depth > 1:
            return None
        arms = [" ".join(statement(rng, taste, kinds, depth + 1) for _ in range(rng.randint(0, 2))) for _ in range(2)]
        return f"if ({rng.choice(CONDITIONS)}) {{ {arms[0]} }} else {{ {arms[1]} }}"

    def one_of(*texts):
        return lambda: rng.choice(texts)

    def local():
        index = rng.randrange(len(kinds))
        return LOCALS[kinds[index]].replace("wide", f"wide{index}")

    return taste.pick(
        choice=(5, choice),
        arithmetic=(4, one_of("{ unsigned n = number(A) + number(B); A->tag = 0; A->n = n; }",
                              "if (!A->tag && !B->tag) A->n = A->n * 3 ^ B->n; "
                              "else A->x = number(B) % 100, A->tag = 1;",
                              "A->tag = 0, A->n = k[c % 4];", "*A = *B;", "h = h * 31 + number(A);")),
        store=(3, one_of("m->spare = c;", "*m->alias = a;", "shared = b + 1;", "B->tag = 2;")),
        update=(3, one_of("++m->count;", "*m->alias += c;", "shared += m->spare;", "h += *m->alias;",
                          "__atomic_fetch_add(&shared, 1, __ATOMIC_RELAXED);")),
        volatile=(1, one_of("port = port + 1;", "port = c;")),
        helper=(2, one_of("h += search(m, number(B));", "hooks[phase % 2](m);", "idle(m);")),
        array=(1, one_of("{ unsigned char t[8]; memset(t, c, 8); t[number(A) % 8] = h; h += *OPAQUE(t + h % 8); }",
                         "own[c % 4] += a; h += own[h % 4];")),
        loop=(1, one_of("for (unsigned i = number(A) % 3 * phase; i; --i) h += i * m->spare;")),
        local=(2, local))


def handlers(rng, taste, kinds, is_cxx):
    """By name. The cursor is past the instruction, whose parts are a, b and c."""
    def work():
        return " ".join(statement(rng, taste, kinds) for _ in range(rng.randint(1, 3)))

    enter = "++m->active[m->function = to]; k = m->functions[to].constants; ENTER;"
    fail = "throw h;" if is_cxx else "shared = h, longjmp(handler, 1);"
    return {
        **{f"work{number}": work() for number in range(rng.randint(2, 7))},
        "skip": f"if ({rng.choice(CONDITIONS)}) JUMP(4 * (int)c);",
        "loop": f"{work()} if (m->fuel && ++m->count % 8) {{ --m->fuel; JUMP(-4 * (int)c); }}",
        "call": "if (m->fuel && m->depth < 8) { --m->fuel; Frame *f = &m->frames[m->depth++]; SAVE; "
                f"f->function = m->function; r += {REGISTERS}; r[0] = *A; unsigned to = m->targets[c % {FUNCTIONS}]; "
                f"{enter} }}",
        "tail": f"if (m->fuel) {{ --m->fuel; unsigned to = m->targets[c % {FUNCTIONS}]; "
                f"--m->active[m->function]; {enter} }}",
        "native": "if (m->fuel && m->depth < 7) { --m->fuel; Frame *f = &m->frames[m->depth++]; SAVE; "
                  f"unsigned own = m->function; h += call(m, c % {FUNCTIONS}); "
                  "--m->depth; m->function = own; RESUME; }",
        "reload": f"if (phase > 1 && m->count % 4 == 0 && !m->active[c % {FUNCTIONS}] && ++reloads < 40) "
                  f"load(m, c % {FUNCTIONS}, h % {2 * FUNCTIONS});",
        "fail": f"if (phase > 1 && h % 16 == 0) {{ {'Guard guard{m}; idle(m);' * is_cxx} {fail} }}",
        "leave": "--m->active[m->function]; if (m->depth == bottom) return h + number(A) + own[0] + "
                 + " + ".join(f"(unsigned)wide{index}" for index in range(len(kinds)))
                 + f"; {{ Frame *f = &m->frames[--m->depth]; r -= {REGISTERS}; r[b] = *A; m->function = f->function; "
                 "k = m->functions[m->function].constants; RESUME; }"}


def function(rng, taste, names):
    """Its words. All are as long, so a released address is used again."""
    length, words = rng.randint(3, LONGEST), []
    weights = [4 if name.startswith("work") else 0 if name == "leave"
               else taste.weight(name) + (name in ("call", "loop")) for name in names]
    for at in range(LONGEST + 1):
        name = rng.choices(names, weights)[0] if at < length else "leave"
        operand = {"skip": rng.randint(0, max(0, length - at - 1)), "loop": rng.randint(1, at + 1)}
        words += [names.index(name), rng.randrange(REGISTERS), rng.randrange(REGISTERS),
                  operand.get(name, rng.randrange(100))]
    return "{" + ", ".join(map(str, words)) + "}"


def loop(bodies, dispatch):
    fetch = "op = HERE[0], a = HERE[1], b = HERE[2], c = HERE[3]; JUMP(4); A = r + a, B = r + b;"
    if dispatch == "switch":
        cases = [f"case {number}: {{ {body} }} break;" for number, body in enumerate(bodies.values())]
        return [block("for (;;)", [fetch, block("switch (op)", cases)])]
    jump = f"{fetch} goto *{'table[op]' if dispatch == 'table' else '(void *)op'};"
    return [jump, *(f"do_{name}: {{ {body} }} {jump}" for name, body in bodies.items())]


def write(rng, may_be_cxx):
    taste, is_cxx = Taste(rng), may_be_cxx and rng.random() < 0.25
    # C++ forbids a computed goto out of the scope of a destructor.
    dispatch = "switch" if is_cxx else rng.choice(["switch", "switch", "table", "direct"])
    word = "uintptr_t" if dispatch == "direct" else rng.choice(["unsigned char", "unsigned short", "unsigned"])
    declaration, here, jump, save, resume, enter = CURSORS[rng.choice(["local", *CURSORS])]
    kinds = rng.choices(list(LOCALS), k=rng.choice([1, 1, 3, 14]))
    bodies = handlers(rng, taste, kinds, is_cxx)
    is_state = rng.random() < 0.6
    head = f"NOINLINE static unsigned run({'MARK Machine *m' if is_state else 'Machine *m, MARK const Word *start'})"
    table = ", ".join(f"&&do_{name}" for name in bodies)
    macros = {"HERE": here, "JUMP(d)": jump, "SAVE": save, "RESUME": resume, "ENTER": enter,
              "CODE": "m->functions[m->function].code", "START": "CODE" if is_state else "start",
              "RUN(m)": "run(m)" if is_state else "run(m, CODE)"}
    sources = ",\n".join(function(rng, taste, list(bodies)) for _ in range(2 * FUNCTIONS))
    guarded = ("try { MIX(call(m, turn % 2)); } catch (unsigned thrown) { MIX(thrown); }" if is_cxx else
               "if (setjmp(handler)) MIX(shared); else { unsigned got = call(m, turn % 2); MIX(got); }")
    parts = [
        "#include <stdbool.h>", f"typedef __UINTPTR_TYPE__ uintptr_t; typedef {word} Word;", TYPES,
        *(f"#define {name} {text}" for name, text in macros.items()),
        "struct Guard { Machine *m; ~Guard() { m->spare += 11; } };" * is_cxx,
        f"static const Word sources[][{4 * LONGEST + 4}] = {{{sources}}};",
        "static unsigned reloads, call(Machine *m, unsigned function);",
        block(head, [
            f"static const void *const table[] = {{{table}}};" * (dispatch != "switch"),
            "if (!labels) return labels = table, 0;" * (dispatch == "direct"),
            f"Value *r = m->stack + m->depth * {REGISTERS}, *A, *B;",
            "Word op; unsigned a, b, c, own[4] = {1, 2, 3, 4};",
            "unsigned h = m->count, bottom = m->depth;",
            "const unsigned *k = m->functions[m->function].constants;",
            *(f"{kind} wide{index} = m->spare % 9;" for index, kind in enumerate(kinds)),
            declaration, *loop(bodies, dispatch)]),
        "static unsigned call(Machine *m, unsigned function) { ++m->active[m->function = function]; return RUN(m); }",
        block("static void load(Machine *m, unsigned function, unsigned source)", [
            f"Word code[{4 * LONGEST + 4}]; unsigned constants[4] = {{source, 77 * source + 1, 5, phase}};",
            "memcpy(code, sources[source], sizeof code);",
            f"for (int at = 0; at <= {LONGEST}; ++at) code[4 * at] = (Word)labels[code[4 * at]];"
            * (dispatch == "direct"),
            "Function *f = m->functions + function; RELEASE(f->code); RELEASE(f->constants);",
            "f->code = (const Word *)FREEZE(code, sizeof code);",
            "f->constants = (const unsigned *)FREEZE(constants, sizeof constants);"]),
        "static Machine machine; static unsigned h, turn;",
        block("int main(void)", [
            "Machine *m = OPAQUE(&machine);", "RUN(m);" * (dispatch == "direct"),
            f"for (unsigned i = 0; i < {FUNCTIONS}; ++i) load(m, i, i), m->targets[i] = i;",
            "m->alias = &m->spare;",
            block("for (phase = 0; phase < 4; ++phase)", [
                block("for (turn = 0; turn < 12; ++turn)", [
                    "m->fuel = 60; m->depth = 0; memset(m->active, 0, sizeof m->active);",
                    guarded, "MIX(m->count + m->spare + shared + port);",
                    "if (turn % 6 == 4) WAIT();"]),
                'printf("%u\\n", h);',
                f"m->targets[h % {FUNCTIONS}] = (h >> 8) % {FUNCTIONS};",
                "m->alias = phase % 2 ? &m->count : &shared;",
                f"for (unsigned i = 0; i < {10 * REGISTERS}; i += 3) "
                "m->stack[i].x = i, m->stack[i].tag = (phase + i) % 3;"])])]
    program = (one_cxx_file if is_cxx else one_file)(rng, parts)
    flags = program.sources[0].flags
    flags[0] = "-O2" if flags[0] == "-O0" else flags[0]  # Only optimized code has stations.
    return program
