"""Features by which the body that runs is not the one that the caller's file has."""
from ..program import block
from .feature import Feature, Write


class WeakFunctions(Feature):
    """Any helper may be weak, and may have a strong definition with another body in the other file."""

    def __init__(self, skeleton):
        super().__init__(skeleton)
        self.rate = self.rng.choice([0.4, 0.8, 1])

    def linkage(self):
        return self.rng.choice(["weak", "overridden"]) if self.rng.random() < self.rate else None

    def write(self, place):
        s = self.s
        changes = iter([s.maybe("*cell += 1;", 0.3), "*cell += 2;"])
        name = s.function(s.name("hook"), "void", f"{s.maybe('MARK ')}unsigned *cell", lambda: [next(changes)],
                          "overridden", may_inline=True)
        return Write(f"{name}(&{place});")

    def effect(self):
        s = self.s
        name = s.function(s.name("hook"), "unsigned", "unsigned h, Machine *m, MARK unsigned k",
                          lambda: [s.effect(), f"return h + k * {self.rng.randint(1, 99)};"], "overridden", True)
        return f"h = {name}(h, m, {s.small()});"


class InlineFunctions(Feature):
    """The other file has the build that the linker keeps, in C as the external definition.

    Whether such a function writes is unspecified, and differs between builds. Its result says whether it did.
    """

    def __init__(self, skeleton):
        super().__init__(skeleton)
        skeleton.is_cxx |= self.rng.random() < 0.6
        if self.rng.random() < 0.75:
            skeleton.flags["other"][0] = "-O0"

    def write(self, place):
        s, name, wrote = self.s, self.s.name("probe"), self.s.name("wrote")
        test = self.rng.choice([
            ["void *room = __builtin_malloc(size);", "int writes = !room;", "__builtin_free(room);"],
            ["unsigned known = 3;", "int writes = !__builtin_constant_p(known);"]])
        value = self.rng.randint(4, 9)
        head = f"int {name}({s.maybe('MARK ', 0.2)}__SIZE_TYPE__ size, unsigned *cell)"
        s.declarations.append(block(f"{s.maybe('NOINLINE ', 0.85)}inline {head}",
                                    [*test, f"if (writes) *cell = {value};", "return writes;"]))
        s.files["other"].append(f"__attribute__((used)) auto *kept_{name} = &{name};" if s.is_cxx else
                                f"extern {head};")
        size = self.rng.choice(["OPAQUE({})", "OPAQUE({})", "{}"]).format("~(__SIZE_TYPE__)0 / 2")
        return Write(f"unsigned {wrote}_old = {place}; int {wrote} = {name}({size}, &{place});",
                     outcome=f"{wrote} ? {value} : {wrote}_old")

    def effect(self):
        return self.s.written_and_read(self)
