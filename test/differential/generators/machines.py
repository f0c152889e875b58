"""Interpreters whose state is a local object, with handlers that are reached in many ways.

An instruction is an operation and an operand. Every jump and call costs fuel, so every program ends.
"""
from .program import Taste, block, main_function, one_cxx_file, one_file

HELPERS = """\
static Machine *stash;
static unsigned trace;
NOINLINE static unsigned slot(unsigned x) { return OPAQUE(x % 4); }
static void keep(Machine *m) { stash = m; }
static void look(Machine *m) { trace = trace * 5 + m->acc + INDEX(m->pc); }
static void stir(Machine *m) { m->mode += 1; *m->link.cell ^= 9; }
static void (*const fixed_hooks[])(Machine *) = {keep, look, stir};
static void (*volatile hidden_hooks[])(Machine *) = {keep, look, stir};
NOINLINE static void poke(unsigned x) { if (stash) stash->mode = x, stash->regs[x % 4] += 3; }
NOINLINE static void divert(unsigned index) {
  Machine *m = stash;
  if (m && m->fuel) --m->fuel, m->pc = PLACE(index);
}
static unsigned digest(const Machine *m) {
  unsigned h = m->acc;
  for (int i = 0; i < 4; ++i) MIX(m->regs[i]);
  MIX(m->mode), MIX(m->cast.word), MIX(*m->link.cell), MIX(m->link.scale), MIX(m->depth), MIX(INDEX(m->pc));
  return h;
}"""
GUARD = """\
struct Guard {
  Machine *m;
  ~Guard() { trace = trace * 7 + m->acc + INDEX(m->pc); m->mode ^= 1; }
};"""
CONDITIONS = ["m->acc & 1", "m->acc % 3 == 0", "m->mode & 1", "(m->regs[1] & 7) < arg", "*m->link.cell & 2"]
TERMS = ["arg", "arg", "m->mode", "m->regs[arg % 4]", "*m->link.cell", "m->link.scale", "m->cast.bytes[arg % 4]"]
INDICES = ["arg % 4", "m->acc & 3", "m->acc % 4", "slot(m->acc)", "m->slot"]
# In these, $c stands for a condition, $t for a term, $i for an index and $k for a hook.
EFFECTS = dict(
    compute=(5, ["m->acc = m->acc * 3 + $t;", "m->acc ^= $t << 2;", "m->acc = $t - m->acc;", "m->mode = arg;",
                 "for (unsigned k = 0; k < arg; ++k) m->acc = m->acc * 5 + $t;", "if ($c) m->mode = arg;"]),
    array=(3, ["m->regs[$i] = m->acc + $t;", "m->regs[$i] = arg;", "m->acc += m->regs[$i];",
               "__builtin_memset(m->regs, arg, 4 * ($i));",
               "*(unsigned *)((char *)m + ($c ? OFFSET(mode) : OFFSET(regs))) = arg;"]),
    hook=(2, ["$k(m);", "if ($c) $k(m);", "if (arg > 200) $k(m);", "if (m->acc == 77777) $k(m);"]),
    stash=(1.5, ["poke(arg); m->acc += m->mode;", "hidden_hooks[0](m); m->mode = 2; poke(m->acc); m->acc += m->mode;"]),
    link=(2, ["m->link.cell = &m->regs[$i];", "m->link.cell = $c ? &m->mode : m->outside;", "*m->link.cell = $t + 1;",
              "m->link.cell = &m->mode;", "*m->outside += $t;",
              "{ unsigned own = arg; Link l = {&own, 3}, old = m->link; m->link = l; $k(m); m->link = old; "
              "m->acc += own; }"]),
    copy=(1.5, ["{ Machine c = *m; c.acc += $t; c.regs[$i] ^= 5; *m = c; }",
                "{ Link l; __builtin_memcpy(&l, &m->link, sizeof l); *l.cell += l.scale++; m->link = l; }",
                "{ Machine c; __builtin_memcpy(&c, m, sizeof c); c.mode = arg; m->acc += digest(&c); }",
                "__builtin_memmove(m->regs + 1, m->regs, 3 * sizeof *m->regs);"]),
    cast=(1, ["m->cast.word = $t * 0x1020305u;", "m->cast.bytes[$i] = arg;", "m->acc += m->cast.halves[arg % 2];"]))
CXX_EFFECTS = dict(guard=(2, ["{ Guard g{m}; m->acc += $t; }", "{ Guard g{m}; if ($c) throw arg; }"]),
                   throw=(2, ["if (m->acc % 5 == 0) throw m->acc;",
                              "try { if ($c) throw 1; } catch (int) { ++m->mode; }"]))
JUMPS = dict(
    branch=(3, ["if (($c) && m->fuel) { --m->fuel; PC = PLACE(arg); }", "if ($c) m->done = 1;"]),
    select=(2, ["{ int go = ($c) && m->fuel; m->fuel -= go; PC = go ? PLACE(arg) : PC; }",
                "if (m->fuel) { --m->fuel; PC = PLACE($c ? arg : arg / 2); }"]),
    call=(2, ["if (arg % 2 && m->depth) PC = m->returns[--m->depth]; else if (m->depth < 3 && m->fuel) "
              "{ --m->fuel; m->returns[m->depth++] = PC; PC = PLACE(arg); }"]),
    lost=(0.5, ["if (m->fuel) { --m->fuel; PC = PLACE(m->acc % (arg + 1)); }", "divert(arg);",
                "hidden_hooks[0](m); if ($c) divert(arg);"]))


class Machine:
    def __init__(self, rng, is_cxx):
        self.rng, self.taste, self.is_cxx = rng, Taste(rng), is_cxx
        self.style = rng.choice(["address", "address", "cursor", "returns", "switch", "labels",
                                 "offsets", "tail", "tree"])
        self.uses_index = rng.random() < 0.35
        self.is_in_caller = rng.random() < 0.35
        effects = {**EFFECTS, **(CXX_EFFECTS if is_cxx else {})}
        self.handlers = ["m->done = 1;"] + [
            self.handler(JUMPS if self.style != "tree" and rng.random() < 0.3 else effects)
            for _ in range(rng.randint(3, 7))]

    def handler(self, table):
        groups = {name: (weight, forms.copy) for name, (weight, forms) in table.items()}
        code = self.rng.choice(self.taste.pick(**groups))
        hooks = [f"{kind}_hooks[{index}]" for kind in ("fixed", "hidden") for index in ("0", "1", "2", "arg % 3")]
        for key, choices in {"$c": CONDITIONS, "$t": TERMS, "$i": INDICES, "$k": hooks}.items():
            code = code.replace(key, self.rng.choice(choices))
        return code

    def types(self):
        fields = ["const Code *code", "Cursor pc", "unsigned acc, fuel", "unsigned mode", "unsigned depth, done, slot",
                  "unsigned regs[4]", "Cursor returns[3]", "Link link", "unsigned *outside",
                  "union { unsigned word; unsigned short halves[2]; unsigned char bytes[4]; } cast"]
        self.rng.shuffle(fields)
        cursor, start = ("unsigned", "0") if self.uses_index else ("const Code *", "m->code")
        return [f"typedef unsigned {self.rng.choice(['char', 'short', 'int'])} Code;", f"typedef {cursor} Cursor;",
                "typedef struct { unsigned *cell; unsigned scale; } Link;", "typedef struct Machine Machine;",
                block("struct Machine", [f"{field};" for field in fields]) + ";",
                f"#define PLACE(index) ({start} + (index) * 2)", f"#define INDEX(pc) ((unsigned)((pc) - {start}) / 2)",
                f"#define AT(pc) ({'m->code + ' * self.uses_index}(pc))",
                "#define OFFSET(field) __builtin_offsetof(Machine, field)"]

    def functions(self, result, parameters, ending=""):
        """The handlers as functions, and their table. In the parameters, @ stands where a mark may go."""
        names = [f"op{op}" for op in range(len(self.handlers))]
        heads = [f"{'NOINLINE ' * self.taste.often('noinline', 0, 0.3, 1)}static {result} {name}("
                 f"{parameters.replace('@', 'MARK ' * self.taste.often('marked', 0, 0.5, 1))})" for name in names]
        return [*(f"{head};" for head in heads),
                f"static {result} (*const table[])({parameters.replace('@', '')}) = {{{', '.join(names)}}};",
                *(block(head, ["unsigned arg = AT(PC)[1];", "PC += 2;", code, ending])
                  for head, code in zip(heads, self.handlers))]

    def calling_loop(self, call):
        cases = [f"case {op}: {call.format(f'op{op}')} break;" for op in range(len(self.handlers))]
        turn = self.rng.choice([call.format("table[*AT(PC)]"), block("switch (*AT(PC))", cases)])
        return [block("while (!m->done)", [turn])]

    def cases(self, operation):
        return block(f"switch ({operation})", [f"case {op}: {code} break;" for op, code in enumerate(self.handlers)])

    def dispatch(self):
        """Returns the definitions, and the statements that run the machine m."""
        in_field, local = "#undef PC\n#define PC m->pc", "#undef PC\n#define PC pc"
        if self.style == "address":
            return [in_field, *self.functions("void", "@Machine *m")], self.calling_loop("{}(m);")
        if self.style == "cursor":
            return (["#define PC (*pc)", *self.functions("void", "Machine *m, @Cursor *pc"), in_field],
                    self.calling_loop("{}(m, &m->pc);"))
        if self.style == "returns":
            return ([local, *self.functions("Cursor", "Machine *m, @Cursor pc", "return pc;"), in_field],
                    self.calling_loop("m->pc = {}(m, m->pc);"))
        if self.style == "tail":
            ending = "if (m->done) return m->acc;\n__attribute__((musttail)) return table[*AT(PC)](pc, m);"
            return ([self.rng.choice([local, local, in_field]),
                     *self.functions("unsigned", "@Cursor pc, Machine *m", ending)],
                    ["trace += table[*AT(m->pc)](m->pc, m);"])
        if self.style == "tree":
            return self.tree_walk()
        fetch = "arg = AT(PC)[1], op = *AT(PC), PC += 2"
        where, start = self.rng.choice([in_field, in_field, local]), ["Cursor pc = m->pc;", "unsigned op, arg;"]
        if self.style == "switch":
            return [where], [*start, block("while (!m->done)", [f"{fetch};", self.cases("op")])]
        entry, target, kind = (("&&op{}", "labels[op]", "void *const") if self.style == "labels" else
                               ("(int)((char *)&&op{} - (char *)&&op0)", "((char *)&&op0 + labels[op])", "const int"))
        labels = ", ".join(entry.format(op) for op in range(len(self.handlers)))
        return ([where, f"#define NEXT if (m->done) goto done; {fetch}; goto *{target}"],
                [f"static {kind} labels[] = {{{labels}}};", *start, "NEXT;",
                 *(f"op{op}: {{ {code} }} NEXT;" for op, code in enumerate(self.handlers)), "done:;"])

    def tree_walk(self):
        """The code is a tree in the order of a heap, and the cursor is a node."""
        left, right = (f"walk(m, PLACE(INDEX(pc) * 2 + {side}));" for side in (1, 2))
        children = self.rng.choice([f"{left} {right}", f"{left} if (m->acc & 1) {right}",
                                    f"if (m->acc & 2) {left} else {right}",
                                    f"for (int k = 0; k < 2; ++k) {left} {right}"])
        head = (f"{self.rng.choice(['', 'NOINLINE '])}static void walk({self.rng.choice(['', 'MARK '])}Machine *m, "
                f"{self.rng.choice(['', 'MARK '])}Cursor pc)")
        body = self.rng.sample([children, self.cases("*AT(pc)")], 2)
        return [block(head, ["unsigned arg = AT(pc)[1];", "if (!*AT(pc)) return;", *body])], ["walk(m, m->pc);"]

    def program(self, name):
        length = self.rng.choice([2, 3, 5, 7] if self.style == "tree" else [2, 4, 6, 9, 14])
        rows = [f"{self.rng.randrange(1, len(self.handlers))}, {self.rng.randint(0, length)}" for _ in range(length)]
        rows += ["0, 0"] * (length + 1 if self.style == "tree" else 1)
        return f"static const Code {name}[] = {{{', '.join(rows)}}};"

    def setup(self, code):
        return ["unsigned outside = 6;", "Machine machine = {}, *m = &machine;", f"m->code = {code}, m->pc = PLACE(0);",
                f"m->acc = seed, m->slot = seed % 4, m->mode = {self.rng.choice(['1', '2', 'seed'])};",
                f"m->fuel = {self.rng.choice(['3', 'OPAQUE(9u)', 'OPAQUE(9u)'])}, m->outside = &outside;",
                f"m->link.cell = {self.rng.choice(['&outside', '&m->mode', 'm->regs + 2'])};"]

    def parts(self):
        rng = self.rng
        definitions, loop = self.dispatch()
        if self.is_cxx and rng.random() < 0.6:
            loop = ["Guard guard{m};", *loop]
        ending = [rng.choice(["", "poke(seed);"]), "stash = 0;",
                  f"return {rng.choice(['digest(m)', 'digest(m) + outside', 'm->acc'])};"]
        names = [f"program{index}" for index in range(rng.randint(2, 3))]
        head = f"{rng.choice(['', 'NOINLINE '])}static"
        runs, has_marked_code = [], not self.is_in_caller or rng.random() < 0.75
        if self.is_in_caller:
            mark = rng.choice(["MARK ", ""]) if has_marked_code else "MARK "
            runs, loop = [block(f"{head} void resume({mark}Machine *m)", loop)], ["resume(m);"]
        if has_marked_code:
            runs.append(block(f"{head} unsigned run(MARK const Code *code, unsigned seed)",
                              [*self.setup("code"), block("", loop), *ending]))
        else:
            runs += [block(f"static unsigned run_{name}(unsigned seed)", [*self.setup(name), *loop, *ending])
                     for name in names]
        call = "run({}, {})" if has_marked_code else "run_{}({})"
        calls = [f"MIX({call.format(name, rng.choice(['h + i', 'h + i', 'i', '5']))});" for name in names]
        if self.is_cxx:
            calls = [f"try {{ {text} }} catch (unsigned thrown) {{ stash = 0; MIX(thrown); }}" for text in calls]
        return [*self.types(), HELPERS, GUARD * self.is_cxx, *definitions, *map(self.program, names), *runs,
                main_function(f"for (unsigned i = 0; i < OPAQUE(6u); ++i) {{ {text} MIX(trace); }}" for text in calls)]


def write(rng, has_cxx_library):
    is_cxx = rng.random() < 0.25 and has_cxx_library
    return (one_cxx_file if is_cxx else one_file)(rng, Machine(rng, is_cxx).parts())
