"""Interpreters with random instruction sets, run over constant programs.

Each run gets two cells, to and from. They differ within one run, which is all that restrict asks, while one run's to is
another run's from. A backward jump costs fuel, so every program ends.
"""
from collections import namedtuple

from .program import Taste, block, one_file, value_list

CELLS = 96
OPERANDS = 8
# Flow is "next", "jump" for an operand that is an instruction's index, or "end".
Handler = namedtuple("Handler", "code flow")
TOUCH = """\
NOINLINE static unsigned touch(unsigned char *buffer, unsigned size, unsigned x) {
  volatile unsigned char *bytes = buffer;
  bytes[0] = x;
  bytes[size - 1] = x >> 3;
  return bytes[0] + bytes[size - 1] + size;
}"""


class Machine:
    """Handlers are written with macros, so that they serve both in the loop and in a helper that makes one step."""

    def __init__(self, rng):
        self.rng, self.taste = rng, Taste(rng)
        self.helpers = []
        self.has_step = rng.random() < 0.5
        self.encoding = rng.choice(["struct", "pairs", "packed"])
        self.uses_index = rng.random() < 0.35
        self.is_pure = rng.random() < 0.4  # Its loop only computes, so the loop around it can be vectorized.
        self.handlers = [self.ending()] + [self.handler() for _ in range(rng.randint(2, 6))]

    def term(self):
        return self.taste.pick(operand=(3, lambda: "arg"), literal=(1, lambda: f"{self.rng.randint(1, 99)}u"),
                               register=(1, lambda: "regs[arg % 4]"), mode=(1, lambda: "mode"),
                               cell=(0.1 if self.is_pure else 1, lambda: "*from"))

    def expression(self):
        return self.rng.choice(["ACC + {}", "ACC * 3 + {}", "ACC ^ {}", "{} - ACC", "(ACC << 3 | ACC >> 29) + {}",
                                "ACC * ({} | 1)"]).format(self.term())

    def condition(self):
        return self.rng.choice(["ACC & 1", "ACC % 3 == 0", "*from & 2", "(ACC & 7) < arg", "mode > 1"])

    def restrict_call(self):
        name = f"move{len(self.helpers)}"
        body = self.rng.choice(["*to = *from + x;", "*to += *from ^ x;", "*to = x; *to += *from;",
                                "*to = *from * 3 + x;", "if (x & 1) *to = *from + 1; else *to -= x;"])
        specifiers = self.rng.choice(["inline", "inline", "inline __attribute__((always_inline))", "NOINLINE"])
        self.helpers.append(f"static {specifiers} void {name}(unsigned *restrict to, const unsigned *restrict from, "
                            f"{self.rng.choice(['', '', 'MARK '])}unsigned x) {{ {body} }}")
        return f"{name}({self.rng.choice(['to, from', 'to, from', 'from, to'])}, {self.rng.choice(['ACC', 'arg'])});"

    def store(self):
        if self.rng.random() < (0.25 if self.has_step else 0.9):
            return self.restrict_call()
        return self.rng.choice(["*to = *from + ACC;", "*to = *from * 5 ^ ACC;", "*to += *from - ACC;"])

    def ending(self):
        return Handler(f"{self.store()} STOP;", "end")

    def variable_array(self):
        if TOUCH not in self.helpers:
            self.helpers.append(TOUCH)
        # The largest array takes 3 MiB of the usual 8.
        size = f"(arg + 1) * {self.rng.choice([1, 24, 3 << 17, 3 << 17])}" + self.rng.choice(["", "", "", " + ACC % 4"])
        return Handler(f"{{ unsigned char buffer[{size}]; ACC += touch(buffer, sizeof buffer, ACC); }}", "next")

    def hook(self):
        name = f"hooks{len(self.helpers)}"
        self.helpers += [f"static unsigned {name}_{index}(unsigned x) {{ return x * {self.rng.randint(2, 9)} + 1; }}"
                         for index in range(2)]
        self.helpers.append(f"static unsigned (*const {name}[])(unsigned) = {{{name}_0, {name}_1}};")
        return Handler(f"ACC = {name}[arg % 2](ACC);", "next")

    def handler(self):
        def plain(code):
            return lambda: Handler(code() if callable(code) else code, "next")

        computing = dict(
            compute=(4, plain(lambda: f"ACC = {self.expression()};")),
            save=(1, plain(lambda: f"regs[arg % 4] = {self.expression()};")), store=(1, plain(self.store)),
            hook=(0.5, self.hook))
        if self.is_pure:
            return self.taste.pick(**computing)
        return self.taste.pick(
            **computing, array=(4, self.variable_array),
            repeat=(1, plain(lambda: f"for (unsigned k = 0; k < arg; ++k) ACC = {self.expression()};")),
            spill=(0.5, plain("regs[ACC % 4] += arg;")),
            leave=(1, plain(lambda: f"if ({self.condition()}) {{ {self.rng.choice([self.store, str])()} STOP; }}")),
            branch=(2, lambda: Handler(f"if ({self.condition()} && FUEL) {{ --FUEL; JUMP(arg); }}", "jump")),
            select=(1, lambda: Handler(f"if (FUEL) {{ --FUEL; JUMP({self.condition()} ? arg : HERE); }}", "jump")),
            dispatch=(0.5, lambda: Handler("if (FUEL) { --FUEL; JUMP(ACC % (arg + 1)); }", "jump")))

    def program(self, name):
        length = self.rng.choice([1, 2, 3, 4, 6] if self.is_pure else [2, 3, 5, 8, 12])
        weights = [self.rng.choice([1, 1, 5]) for _ in self.handlers[1:]]
        rows = []
        for op in self.rng.choices(range(1, len(self.handlers)), weights, k=length) + [0]:
            limit = min(length + 1, OPERANDS) if self.handlers[op].flow == "jump" else OPERANDS
            arg = self.rng.randrange(limit)
            rows.append({"struct": f"{{{op}, {arg}}}", "pairs": f"{op}, {arg}",
                         "packed": str(op * OPERANDS + arg)}[self.encoding])
        return f"static const Code {name}[] = {{{', '.join(rows)}}};"

    def dispatch(self):
        order = self.rng.sample(list(enumerate(self.handlers)), len(self.handlers))
        if self.rng.random() < 0.6:
            return block("switch (op)", [f"case {op}: {handler.code} break;" for op, handler in order])
        return "\nelse ".join(f"if (op == {op}) {{ {handler.code} }}" for op, handler in order)

    def definitions(self):
        """The type of the code, the macros, the helpers, and `run`."""
        rng, width = self.rng, 2 if self.encoding == "pairs" else 1
        unit = rng.choice(["unsigned char", "unsigned short", "unsigned"])
        code = f"struct {{ {unit} op; unsigned char arg; }}" if self.encoding == "struct" else unit
        at = "(code + PC)" if self.uses_index else "PC"
        op, arg = {"struct": (f"{at}->op", f"{at}->arg"), "pairs": (f"{at}[0]", f"{at}[1]"),
                   "packed": (f"*{at} / {OPERANDS}", f"*{at} % {OPERANDS}")}[self.encoding]
        cursor, start = ("unsigned ", "0") if self.uses_index else ("const Code *", "code")
        star = "*" * self.has_step
        macros = [f"#define {name.upper()} ({star}{name})" for name in ("acc", "fuel", "pc")]
        macros += [f"#define JUMP(index) (PC = {start} + (index) * {width})",
                   f"#define HERE ((unsigned)(PC - {start}) / {width})",
                   f"#define STOP {'return 0' if self.has_step else 'goto done'}"]
        turn = [f"unsigned op = {op}, arg = {arg};", f"PC += {width};", self.dispatch()]
        state = [f"unsigned acc = {rng.choice(['0', 'mode', 'seed', 'seed', '*from'])}, fuel = {rng.randint(1, 9)};",
                 "unsigned regs[4] = {1, 2, seed, 4};", f"{cursor}pc = {start};"]
        step = []
        if self.has_step:
            restrict = rng.choice(["restrict ", "restrict ", "restrict ", ""])
            specifiers = rng.choice(["inline", "inline __attribute__((always_inline))"])
            step = [block(f"static {specifiers} int step(unsigned *{restrict}to, unsigned *{restrict}from, "
                          f"const Code *code, {cursor}*pc, unsigned *acc, unsigned *fuel, unsigned *regs, "
                          "unsigned mode)", [*turn, "return 1;"])]
            once = [*state, "while (step(to, from, code, &pc, &acc, &fuel, regs, mode)) {}"]
        else:
            once = [*state, block("for (;;)", turn), "done:;"]
        return [f"typedef {code} Code;", *macros, *self.helpers, *step, *self.outer_loop(once)]

    def outer_loop(self, once):
        rng = self.rng
        mode = rng.choice(["", "", "MARK ", "MARK ", value_list(rng, range(4))]) + "unsigned mode"
        index = rng.choice(["i", "i", "i", "n - 1 - i"])
        inner = []
        if rng.random() < 0.4:
            start = rng.choice(["unsigned once(", "unsigned once(MARK ", "NOINLINE unsigned once(MARK "])
            inner = [block(f"static {start}const Code *code, unsigned *to, unsigned *from, {mode}, unsigned seed)",
                           [*once, "return acc;"])]
            once = ["unsigned acc = once(code, to, from, mode, seed);"]
        collect = rng.choice(["h += acc;", "h ^= acc;", ""] + ["MIX(acc + *to);"] * (not self.is_pure))
        loop = block("for (int i = 0; i < n; ++i)",
                     [f"unsigned *to = out + ({index}), *from = in + ({index});", *once, collect])
        specifiers = rng.choice(["static NOINLINE ", "static NOINLINE ", "static ", ""])
        return [*inner, block(f"{specifiers}unsigned run(MARK const Code *code, unsigned *out, unsigned *in, int n, "
                              f"{mode}, unsigned seed)", ["unsigned h = 0;", loop, "return h;"])]


def call(rng, program):
    def maybe_opaque(value, rate):
        return f"OPAQUE({value})" if rng.random() < rate else value

    distance = rng.choice([1, 1, 1, 2, 3, -1, -2, 8])
    arguments = [maybe_opaque(f"&{program}[0]", 0.05), maybe_opaque(f"&cells[{8 + distance}]", 0.9),
                 maybe_opaque("&cells[8]", 0.9), maybe_opaque(rng.choice([1, 3, 17, 40, 64, 72]), 0.9),
                 maybe_opaque(rng.randrange(4), 0.4), maybe_opaque(rng.randrange(1000), 0.8)]
    return f"MIX(run({', '.join(map(str, arguments))}));"


def write(rng, _has_cxx_library):
    machine = Machine(rng)
    names = [f"program{index}" for index in range(rng.choice([1, 1, 2]))]
    every_cell = f"for (int i = 0, n = OPAQUE({CELLS}); i < n; ++i)"
    main = ["unsigned h = 1;", f"{every_cell} cells[i] = MIX(i) >> 5;",
            *(call(rng, name) for name in names + rng.choices(names, k=rng.choice([0, 0, 1]))),
            f"{every_cell} MIX(cells[i]);", 'printf("%u\\n", h);']
    return one_file(rng, [*machine.definitions(), *map(machine.program, names), f"unsigned cells[{CELLS}];",
                          block("int main(void)", main)])
