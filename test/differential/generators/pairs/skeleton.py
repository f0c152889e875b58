"""What all pairs share: a marked interpreter, marked readers of a scalar and of a machine, helpers and callers.

A program is a row of instructions that ends with 0. The cursor only moves forward, and never over that 0.
The library file has the functions that are not static, and also the callers unless they have a file of their own.
"""
from collections import Counter

from ..program import PRELUDE, Program, Source, block, compile_flags
from .feature import Handler, Write

DEEPEST = 3
# What the interpreter's marked parameter is.
SUBJECTS = {"data": "MARK const Code *code", "machine": "MARK Machine *m", "struct": "MARK Job job"}


class Skeleton:
    def __init__(self, rng, features, target):
        self.rng, self.target, self.kinds = rng, target, features
        self.names, self.depth = Counter(), 0
        self.is_cxx, self.needs_cxx_library = rng.random() < 0.2, False
        self.subject = rng.choice(["data", "data", "machine", "machine", "struct"])
        self.has_caller_file = rng.random() < 0.1
        self.lto = rng.choice([[]] * 8 + [["-flto"], ["-flto=thin"]])
        self.flags = {file: compile_flags(rng) for file in ("other", "library", "caller")}
        if rng.random() < 0.7:
            self.flags["library"][0] = rng.choice(["-O2", "-O2", "-O3"])
        self.link_flags, self.sanitizer, self.caller_attributes = [], None, ""
        self.types, self.declarations, self.shared = [], [], []
        self.files = {file: [] for file in self.flags}
        # Each field has a function that gives an initializer.
        self.fields = {"const Code *pc": None, "const Code *code": None, "unsigned acc": self.small,
                       "unsigned mode": self.small}
        self.setup, self.locals, self.ending = [], [], []
        self.programs, self.long_programs, self.trials = ["program0", "program1"], [], {}
        self.handlers = []
        self.features = [feature(self) for feature in features]
        self.order = rng.sample(list(self.fields), len(self.fields))

    def name(self, stem):
        self.names[stem] += 1
        return f"{stem}{self.names[stem]}"

    def small(self):
        return str(self.rng.randint(0, 3))

    def maybe(self, text, rate=0.5):
        return text if self.rng.random() < rate else ""

    def variable(self, declaration, value=None):
        self.declarations.append(f"extern {declaration};")
        self.files["library"].append(f"{declaration}{f' = {value}' if value else ''};")

    def machine(self, code="0"):
        return "{" + ", ".join(self.fields[one]() if self.fields[one] else code for one in self.order) + "}"

    def ask(self, place, *arguments):
        """A part from one of the features, or None."""
        if self.depth >= DEEPEST:
            return None
        self.depth += 1
        parts = (getattr(one, place)(*arguments) for one in self.rng.sample(self.features, len(self.features)))
        part = next(filter(None, parts), None)
        self.depth -= 1
        return part

    def function(self, name, result, parameters, body, linkage=None, may_inline=False):
        """Defines a function and returns its name. The body is a function, since a weak one may need a second."""
        linkage = linkage or self.ask("linkage") or self.usual_linkage()
        head = f"{self.maybe('NOINLINE ', 0.7 if may_inline else 1)}{result} {name}({parameters})"
        head = "static " * (linkage == "static") + head
        self.declarations.append(head + ";")
        definition = block("__attribute__((weak)) " * (linkage in ("weak", "overridden")) + head, body())
        (self.shared if linkage == "static" else self.files["library"]).append(definition)
        if linkage == "overridden":
            self.files["other"].append(block(head, body()))
        return name

    def usual_linkage(self):
        return "extern" if self.rng.random() < (0.8 if self.has_caller_file else 0.3) else "static"

    def helper(self, statement, may_inline=True):
        """The statement that calls a new function, which has the given one."""
        parameters = f"unsigned h, {self.maybe('MARK ', 0.3)}Machine *m"
        name = self.function(self.name("helper"), "unsigned", parameters, lambda: [statement(), "return h;"],
                             may_inline=may_inline)
        return f"h = {name}(h, m);"

    def mover(self, statement):
        """The statement that moves the cursor through a new function, which has the given one."""
        def body():
            return ["unsigned h = m->acc;", f"if (*at % {self.rng.randint(2, 3)}) {{ {statement()} }} else MIX(*at);",
                    "m->acc = h;", "return *at ? at + 1 : at;"]
        parameters = f"{self.maybe('MARK ', 0.2)}const Code *at, Machine *m"
        return f"PC = {self.function(self.name('step'), 'const Code *', parameters, body)}(PC, m);"

    def term(self):
        return self.rng.random() < 0.7 and self.ask("term") or self.rng.choice(["h", "m->mode", "m->acc", "5u"])

    def plain_effect(self):
        return self.rng.choice(["MIX({});", "h ^= {} << 2;", "m->acc += {};", "m->mode = {} % 4;",
                                "h = scale(h + {}, m->mode);", "h = peek(h + {}, m);"]).format(self.term())

    def effect(self):
        choice = self.rng.random()
        if self.depth >= DEEPEST or choice < 0.25:
            return self.plain_effect()
        if choice < 0.75 and (effect := self.ask("effect")):
            return effect
        self.depth += 1
        effect = self.helper(self.effect) if self.rng.random() < 0.4 else self.written_and_read()
        self.depth -= 1
        return effect

    def written_and_read(self, feature=None):
        """A local gets a constant, is changed out of sight, and goes to a marked parameter."""
        own = self.name("own")
        declaration, place, read = self.rng.choice([
            *[(f"unsigned {own};", own, f"scale(h, {own})")] * 2,
            (f"Machine {own} = {self.machine()};", f"{own}.mode", f"peek(h, &{own})")])
        write = (feature.write(place) if feature else self.ask("write", place)) or Write(f"bump(&{place});")
        check = f"h = {read};" if not write.outcome else (
            f"unsigned seen = {read}; {place} = OPAQUE({write.outcome}); MIX(seen == {read});")
        return block("", filter(None, [declaration, write.before, f"{place} = {self.small()};", write.change, check,
                                       write.after]))

    def readers(self):
        self.function("bump", "void", "unsigned *cell", lambda: ["*OPAQUE(cell) += 1;"], "static")
        self.function("scale", "unsigned", "unsigned h, MARK unsigned k",
                      lambda: [self.rng.choice(["return h / (k | 1) + k;", "return h * (2 * k + 1) + k;"])],
                      self.usual_linkage())
        self.function("peek", "unsigned", "unsigned h, MARK const Machine *m", lambda: [
            *(f"MIX({term});" for one in self.features if (term := one.term())),
            "return m->mode == 1 ? h + m->acc : h / (m->mode | 2) + m->mode;"], self.usual_linkage())

    def restart(self, code, callee="run"):
        """The interpreter's statement that runs a program in a tail call."""
        change, subject = {"data": ("", code), "machine": (f"m->pc = {code}; ", "m"),
                           "struct": (f"job.code = {code}; ", "job")}[self.subject]
        return f"{{ {change}return {callee}({subject}, h, turns - 1); }}"

    def run_parameters(self):
        return f"{SUBJECTS[self.subject]}, unsigned h, unsigned turns"

    def interpreter(self):
        rng = self.rng
        self.handlers += [Handler(self.plain_effect()) for _ in range(rng.randint(1, 2))]
        self.handlers += [handler for one in self.features for handler in one.handlers()]
        self.handlers += [Handler(effect) for one in self.features if rng.random() < 0.5 and (effect := one.effect())]
        self.handlers += [Handler(make()) for make in (self.effect, lambda: self.mover(self.effect))
                          if rng.random() < 0.35]
        rng.shuffle(self.handlers)
        start = {"data": [], "machine": ["const Code *code = m->code;"],
                 "struct": ["const Code *code = job.code;", "MIX(job.mode);"]}[self.subject]
        if self.subject != "machine":
            start.append(f"Machine machine = {self.machine('code')}, *m = &machine;")
        is_in_field = rng.random() < (0.85 if self.subject == "machine" else 0.2)
        start += ["#define PC m->pc"] if is_in_field else ["#define PC pc", "const Code *pc = m->pc;"]
        cases = [f"case {op}: {handler.code} break;" for op, handler in enumerate(self.handlers, 1)]
        lines = self.ask("dispatch", self.handlers) or [block("while (*PC)", [block("switch (*PC++)", cases)])]
        lines = [*lines, *self.ending, "MIX(m->acc), MIX(m->mode);"]
        for one in self.features:
            lines = one.around_run(lines)
        self.function("run", "unsigned", self.run_parameters(), lambda: [*start, *self.locals, *lines, "return h;"],
                      self.usual_linkage())

    def number(self, handler):
        return next(op for op, one in enumerate(self.handlers, 1) if one is handler)

    def instructions(self, count):
        pool = [op for op, handler in enumerate(self.handlers, 1)
                for _ in range(3 if handler.limit is None else handler.limit)]
        return self.rng.sample(pool, min(count, len(pool)))

    def define_program(self, name, instructions):
        self.declarations.append(f"static const Code {name}[] = {{{', '.join(map(str, [*instructions, 0]))}}};")

    def call(self, code, turns):
        """The statement that runs a program."""
        if self.subject == "data":
            return f"h = run({code}, h, {turns});"
        if self.subject == "struct":
            return f"{{ Job job = {{{code}, {self.rng.choice(['2', 'h'])}}}; h = run(job, h, {turns}); }}"
        return (f"{{ Machine fresh = {self.machine(code)}; h = run(&fresh, h, {turns}); "
                f"{self.maybe('MIX(fresh.acc + fresh.mode);')} }}")

    def caller(self, statements):
        """The statement for main that calls a new function with the given ones."""
        name, lines = self.name("scene"), [f"Machine local = {self.machine()}, *m = &local;", *statements]
        for one in self.features:
            lines = one.around_scene(lines)
        head = f"{self.caller_attributes}NOINLINE static unsigned {name}(unsigned h)"
        self.files["caller"].append(block(head, [*lines, "return h + m->acc + m->mode;"]))
        return f'h = {name}(h), printf("%u\\n", h);'

    def main(self):
        rng = self.rng
        codes = [*self.programs, *self.long_programs, f"OPAQUE(&{rng.choice(self.programs)}[0])"]
        scenes = [[self.call(code, rng.choice(["OPAQUE(3u)", "OPAQUE(2u)", "1"]))] for code in codes]
        scenes += [[part] for one in self.features for part in (one.scene(), one.effect()) if part]
        scenes += [[self.written_and_read(one)] for one in self.features if "write" in vars(type(one))]
        scenes.append([self.effect(), self.call(rng.choice(self.programs), "1"), self.effect()])
        rng.shuffle(scenes)
        calls = [self.caller(scene) for scene in scenes]
        trials = [f'if (!__builtin_strcmp(words[1], "{name}")) {self.caller(statements)}'
                  for name, statements in self.trials.items()]
        self.files["caller"].append(block("int main(int count, char **words)", [
            "unsigned h = OPAQUE(1u);", *self.setup, block("if (count > 1)", [*trials, "return 0;"]),
            block("for (unsigned i = 0; i < OPAQUE(3u); ++i)", calls), "return 0;"]))

    def sources(self, sanitize):
        header = [PRELUDE, f"typedef unsigned {self.rng.choice(['char', 'char', 'short', 'int'])} Code;", *self.types,
                  "typedef struct { const Code *code; unsigned mode; } Job;",
                  block("typedef struct", [f"{field};" for field in self.order]) + " Machine;",
                  *self.declarations, *self.shared]
        if not self.has_caller_file:
            self.files["library"] += self.files.pop("caller")
        language = ["-std=c++20", *["-fno-exceptions"] * (not self.needs_cxx_library)] if self.is_cxx else []
        return [Source(f"{file}.{'cpp' if self.is_cxx else 'c'}", "\n".join([*header, *parts, ""]),
                       [*self.flags[file], *language, *self.lto, *sanitize])
                for file, parts in self.files.items() if parts]

    def program(self):
        self.readers()
        self.interpreter()
        for name in self.programs:
            self.define_program(name, self.instructions(self.rng.choice([4, 6, 9, 14])))
        for one in self.features:
            one.finish()
        self.main()
        sanitize = [f"-fsanitize={self.sanitizer}", "-fno-sanitize-recover=all"] if self.sanitizer else []
        link_flags = [*self.link_flags, *sanitize, *["--driver-mode=g++"] * self.needs_cxx_library]
        link_flags += [*self.lto, self.rng.choice(["-O1", "-O2", "-O2", "-O3"])] if self.lto else []
        return Program(self.sources(sanitize), link_flags, passes_at_link=bool(self.lto) and self.rng.random() < 0.9,
                       trials=list(self.trials), features=[kind.__name__ for kind in self.kinds])
