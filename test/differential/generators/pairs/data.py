"""Features of the data that marked functions and their helpers get."""
from ..program import block
from .feature import Feature, Handler, Write


class ByValue(Feature):
    """Helpers change the structs that they get by value, and hand them on in another order."""

    def __init__(self, skeleton):
        super().__init__(skeleton)
        self.size = self.rng.choice([2, 5, 8, 8, 24, 40])
        skeleton.types += [f"typedef struct {{ unsigned has[{self.size}]; }} Set;",
                           "typedef struct { unsigned *cell; Set set; } Holder;"]
        skeleton.fields["Set set"] = self.initializer

    def initializer(self, values=("0", "1", "1", "2")):
        return "{{" + ", ".join(self.rng.choices(values, k=min(self.size, 8))) + "}}"

    def cell(self, name, index=None):
        return f"{name}.has[{f'{index} % {self.size}' if index else self.rng.randrange(min(self.size, 8))}]"

    def term(self):
        return self.cell("m->set", self.rng.choice([None, "h"]))

    def write(self, place):
        name = self.s.function(self.s.name("hold"), "void", f"{self.s.maybe('MARK ')}Holder holder", lambda: [
            f"*holder.cell += ++{self.cell('holder.set')};"], may_inline=True)
        return Write(f"{{ Holder holder = {{&{place}, {self.initializer()}}}; {name}(holder); }}")

    def effect(self):
        s, own = self.s, self.s.name("set")
        name = s.function(s.name("take"), "unsigned", f"unsigned h, Machine *m, {s.maybe('MARK ')}Set set", lambda: [
            f"{self.cell('set', 'h')} += {s.term()};", s.effect(), f"return h + {self.cell('set')};"], may_inline=True)
        start = self.rng.choice(["m->set", self.initializer(), self.initializer(["1", "h"])])
        return f"{{ Set {own} = {start}; h = {name}(h, m, {own}); MIX({self.cell(own, 'h')}); }}"

    def handlers(self):
        s, rng, name = self.s, self.rng, self.s.name("skip")
        s.locals.append(f"Set one = {self.initializer()}, two = {self.initializer(['0', '1', 'h % 3'])};")
        s.ending.append(f"MIX({self.cell('one', 'h')}), MIX({self.cell('two', 'h')});")

        def body():
            sets = rng.choice(["next, now", "next, now", "next, now", "next, next"])
            return [s.maybe(f"{self.cell('next')} ^= 1;", 0.3),
                    f"return *at && {self.cell('now', '*at')} ? {name}(at + 1, {sets}) : at;"]
        s.function(name, "const Code *", f"{s.maybe('MARK ', 0.2)}const Code *at, Set now, Set next", body)
        return [Handler(f"PC = {name}(PC, {rng.choice(['one, two', 'one, two', 'two, one', 'one, m->set'])});"),
                Handler(f"MIX({self.cell('one')} + {self.cell('two', 'h')});")]


class AlignedFields(Feature):
    """The machine has a table of vectors and an over-aligned field, which marked functions get pointers to."""

    def __init__(self, skeleton):
        super().__init__(skeleton)
        self.rows, self.alignment = self.rng.randint(2, 4), self.rng.choice([16, 32, 64])
        skeleton.types.append("typedef unsigned Four __attribute__((vector_size(16)));")
        skeleton.fields[f"Four table[{self.rows}]"] = lambda: "{" + ", ".join(
            self.four() for _ in range(self.rows)) + "}"
        skeleton.fields[f"unsigned line[4] __attribute__((aligned({self.alignment})))"] = self.four
        if self.rng.random() < 0.6:
            skeleton.subject = "machine"
        # Among constants of odd sizes, one that has lost its alignment is not aligned by luck.
        for size in range(3, 16, 2):
            skeleton.variable(f"const unsigned char odd{size}[{size}]", "{1, 2, 3}")
            skeleton.setup.append(f"MIX(*OPAQUE(&odd{size}[0]));")
        for flags in skeleton.flags.values():
            flags.append("-fdata-sections")
        skeleton.link_flags.append(f"-Wl,--shuffle-sections=.rodata.*={self.rng.randint(1, 4)}")

    def four(self):
        return "{" + ", ".join(str(self.rng.randint(1, 99)) for _ in range(4)) + "}"

    def term(self):
        s = self.s
        kind, table, row = self.rng.choice([*[("Four", "m->table", f"table[h % {self.rows}]")] * 3,
                                            ("unsigned", "m->line", "*(const Four *)table")])
        name = s.function(s.name("lanes"), "unsigned", f"{s.maybe('MARK ', 0.8)}const {kind} *table, unsigned h",
                          lambda: ["Four x = {h, h >> 1, h >> 2, 7};", f"x {self.rng.choice('+^*')}= {row};",
                                   "return OPAQUE(x)[h & 3];"])
        return f"{name}({table}, h)"

    def effect(self):
        return self.rng.choice([f"m->table[h % {self.rows}] += m->table[0];", f"m->line[h % 4] = {self.s.term()};",
                                f"MIX((__UINTPTR_TYPE__)OPAQUE(&m->line[0]) % {self.alignment});",
                                f"MIX({self.term()});"])

    def handlers(self):
        return [Handler(f"MIX({self.term()});")]


class ComparedFields(Feature):
    """A caller tests a field, and then hands on that machine or another one.

    The field end points past a row. Whether it equals the next row's address is unspecified, so both ways do the same.
    """
    POOL, ROWS = 4, 3

    def __init__(self, skeleton):
        super().__init__(skeleton)
        skeleton.types.append(f"typedef struct {{ unsigned cells[{self.rng.choice([4, 8])}]; }} Row;")
        for row in range(self.ROWS):
            skeleton.variable(f"const Row row{row}", f"{{{{{', '.join(map(str, self.rng.sample(range(99), 4)))}}}}}")
        skeleton.fields["const Row *end"] = lambda: f"&row{self.rng.randrange(self.ROWS)} + 1"
        skeleton.fields["long back"] = lambda: "1"

    def term(self):
        return f"m->end[{self.rng.choice(['-1', '-m->back', '-m->back'])}].cells[{self.s.small()}]"

    def compared_end(self):
        tests = [f"m->end == &row{row} ? peek(h, m) : " for row in self.rng.sample(range(self.ROWS), 2)]
        return f"h = {''.join(tests)}peek(h, OPAQUE(m));"

    def effect(self):
        s = self.s
        if self.rng.random() < 0.3:
            return self.compared_end()
        between = s.effect() if self.rng.random() < 0.5 else ""
        return f"if (m->mode == {s.small()}) {{ {between} h = peek(h, m); }}"

    def scene(self):
        s, rng = self.s, self.rng
        s.variable(f"Machine pool[{self.POOL}]", "{" + ", ".join(s.machine() for _ in range(self.POOL)) + "}")
        s.setup += [f"pool[{index}].mode = {mode};" for index, mode in enumerate(rng.sample(range(4), self.POOL))]
        nth = s.function("nth", "Machine *", "unsigned i", lambda: [f"return pool + i % {self.POOL};"])

        def loop(turn):
            return block("", [f"Machine *before{s.maybe(' = m', 0.25)};",
                              block(f"for (unsigned i = 0; i <= {self.POOL}; ++i)",
                                    [f"Machine *m = {nth}(i);", turn, "before = m;"])])
        tests = [f"if (i > 0 && m->mode == {mode}) h = peek(h, {rng.choice(['before', 'before', 'm'])});"
                 for mode in rng.sample(range(4), 3)]
        return "\n".join(map(loop, [*tests, self.compared_end(), self.effect()]))


class Variadic(Feature):
    """A marked format says what the variable arguments are."""
    # For each letter, the form of an argument and the statement that takes it.
    LETTERS = {"u": ("{}", "{ unsigned u = NEXT(unsigned); if (u % 5 == 0) bump(&h); MIX(u); }"),
               "l": ("{} * 0x100000003ull", "MIX(NEXT(unsigned long long) >> 7);"),
               "d": ("{} % 64 * 0.25", "MIX(NEXT(double) * 4);"),
               "m": ("m", "h = peek(h, NEXT(Machine *));"),
               "v": ("*m", "MIX(NEXT(Machine).acc);")}

    def __init__(self, skeleton):
        super().__init__(skeleton)
        skeleton.types.append("#define NEXT(type) __builtin_va_arg(list, type)")

    def call(self, letters, arguments):
        s = self.s

        def body():
            cases = [f"case '{letter}': {self.LETTERS[letter][1]} break;" for letter in sorted(set(letters) - {"p"})]
            cases += ["case 'p': *NEXT(unsigned *) += 2; break;"] * ("p" in letters)
            return ["__builtin_va_list list;", "__builtin_va_start(list, format);",
                    f"unsigned h = {self.rng.randint(0, 99)};",
                    block("for (; *format; ++format)", [block("switch (*format)", cases)]),
                    "__builtin_va_end(list);", "return h;"]
        name = s.function(s.name("gather"), "unsigned", "MARK const char *format, ...", body)
        return f'{{ unsigned got = {name}("{"".join(letters)}", {", ".join(arguments)}); MIX(got); }}'

    def arguments(self, count):
        letters = self.rng.choices(list(self.LETTERS), [8, 2, 2, 1, 0.5], k=count)
        return letters, [self.LETTERS[letter][0].format(self.s.term()) for letter in letters]

    def effect(self):
        return self.call(*self.arguments(self.rng.choice([1, 2, 3, 9])))

    def write(self, place):
        letters, arguments = self.arguments(self.rng.randint(0, 2))
        return Write(self.call([*letters, "p"], [*arguments, f"&{place}"]))
