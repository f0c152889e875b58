"""Features of how a program is built, and of its size."""
from .feature import Feature, Handler


class UnoptimizedCallers(Feature):
    """The callers are unoptimized by an attribute, with their whole file, or as bitcode beside optimized bitcode."""

    def __init__(self, skeleton):
        super().__init__(skeleton)
        form = self.rng.choice(["attribute", "all", "file", "bitcode", "bitcode", "bitcode"])
        if form == "attribute":
            skeleton.caller_attributes = "__attribute__((optnone)) "
        elif form == "all":
            skeleton.flags["caller"][0] = skeleton.flags["library"][0] = "-O0"
        else:
            skeleton.has_caller_file, skeleton.flags["caller"][0] = True, "-O0"
        if form == "bitcode":
            skeleton.lto = [self.rng.choice(["-flto", "-flto", "-flto=thin"])]


class Sanitizers(Feature):
    """The program has padding that is never set, and a local stack that only a trial's program runs off."""

    @staticmethod
    def works(target, at_run_time):
        return not target and not at_run_time

    def __init__(self, skeleton):
        super().__init__(skeleton)
        skeleton.sanitizer = self.rng.choice(["address", "address", "memory", "memory", "undefined"])
        self.size = self.rng.randint(2, 6)
        skeleton.types.append(f"typedef struct {{ {self.rng.choice(['char', 'short'])} tag; unsigned value; }} Padded;")
        skeleton.variable("Padded *padded")
        skeleton.setup += ["padded = OPAQUE((Padded *)__builtin_malloc(sizeof *padded));",
                           "padded->tag = OPAQUE(1), padded->value = OPAQUE(2u);"]

    def term(self):
        name = self.s.function(self.s.name("both"), "unsigned", "Padded a, Padded b",
                               lambda: ["return a.value + b.value * b.tag;"], "extern")
        return f"{name}(*padded, *padded)"

    def handlers(self):
        s = self.s
        s.locals.append(f"unsigned stack[{self.size}] = {{h}}; int top = 1;")
        s.ending.append(f"MIX(stack[{self.rng.choice(['0', 'top - 1'])}]);")
        self.push = Handler(f"stack[top++] = h + {s.term()};", self.size - 1)
        self.pop = Handler("--top, stack[top - 1] += stack[top];", 0)
        return [self.push, self.pop, Handler("if (top > 1) --top, stack[top - 1] ^= stack[top];")]

    def finish(self):
        s = self.s
        if s.sanitizer == "memory":
            return
        push, pop = s.number(self.push), s.number(self.pop)
        wrong = self.rng.choice([[push] * self.size + [pop] * self.rng.choice([0, self.size]), [push, pop, pop]])
        s.define_program("overflowing", wrong)
        s.trials["overflow"] = [s.call("overflowing", "0")]


class Large(Feature):
    """A program of thousands of instructions fills a local buffer, and there is a table of that size."""

    def __init__(self, skeleton):
        super().__init__(skeleton)
        self.length = self.rng.choice([3000, 8000, 16000, 20000])
        skeleton.long_programs.append("lengthy")
        cells = ", ".join(str(self.rng.randrange(256)) for _ in range(self.length))
        skeleton.variable(f"const unsigned char bulk[{self.length}]", f"{{{cells}}}")

    def term(self):
        return f"(unsigned)bulk[{self.rng.choice(['h', 'm->mode * 997'])} % {self.length}]"

    def effect(self):
        s, size = self.s, self.rng.choice([200, 2000, self.length])
        return s.helper(lambda: f"unsigned char room[{size}]; __builtin_memcpy(room, bulk, {size}); "
                                f"room[h % {size}] = h; {s.effect()} MIX(OPAQUE(&room[0])[h % {size}]);")

    def handlers(self):
        s = self.s
        deliver = s.function("deliver", "unsigned", "unsigned h, const unsigned char *text, unsigned length", lambda: [
            "for (unsigned i = 0; i < length; ++i) MIX(OPAQUE(text)[i]);", "return h;"])
        s.locals.append(f"unsigned char buffer[{self.length + self.rng.choice([64, 9000])}]; unsigned length = 0;")
        s.ending.append(f"h = {deliver}(h, buffer, length);")
        self.emitters = [Handler(f"buffer[length++] = {value};") for value in ("*PC + 32", "'a'", "h")]
        return self.emitters

    def finish(self):
        s, rng = self.s, self.rng
        instructions = rng.choices([s.number(one) for one in self.emitters], [20, 10, 1], k=self.length)
        for op in s.instructions(rng.choice([0, 2, 8])):
            instructions[rng.randrange(self.length)] = op
        s.define_program("lengthy", instructions)
