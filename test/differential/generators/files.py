"""C++ files that share marked inline functions and are built with different flags.

The strict flags define overflow, type punning, rounding and unwinding. Only strict files pass values that depend on
them. The first file is strict and takes each inline function's address, so the linker keeps strict originals.
"""
from .program import PRELUDE, Program, Source, Taste, block, compile_flags, value_list

# The flags of a strict and of a lax file.
DIFFERENCES = {
    "rounding": ([], ["-ffast-math"]),
    "overflow": (["-fwrapv"], []),
    "punning": (["-fno-strict-aliasing"], ["-fstrict-aliasing"]),
    "unwinding": ([], ["-fno-exceptions"]),
}
SHARED = """\
struct Input { double small, large; int near; unsigned *word; float *real; bool fails; };
struct Pair { unsigned first, second; };
inline constexpr unsigned sharedTable[] = {3, 1, 4, 1, 5, 0};
static const unsigned ownTable[] = {FILE_NUMBER + 1, 7, 2, 0};
inline unsigned unwound;
struct Guard { unsigned by; ~Guard() { unwound += by; } };
void check(bool fails);"""
# For each difference, code that shows it when the input is harsh and is exact under any flags when it is mild.
SENSITIVE = {
    "rounding": ["MIX((int)((in.small + in.large * (n + 1)) - in.large * (n + 1)));",
                 "{ double sum = in.large; for (unsigned i = 0; i <= n; ++i) sum += in.small; "
                 "MIX((int)(sum - in.large)); }"],
    "overflow": ["MIX(in.near + int(n + 1) > in.near);", "MIX(in.near * int(n + 2) / int(n + 2));"],
    "punning": ["*in.word = n + 1; *in.real = 2; MIX(*in.word);"],
    "unwinding": ["{ Guard guard{n + 1}; check(in.fails); }"],
}
# Each kind of marked parameter: its declaration, its use, and constants for it.
EXTRAS = [
    ("const unsigned *extra", "for (auto *p = extra; *p; ++p) if (*p & 1) MIX(*p); else h ^= h >> *p;",
     ["sharedTable", "sharedTable + 2", "ownTable"]),
    ("const char *extra", "for (auto *p = extra; *p; ++p) MIX(*p == 'a' ? n : *p);", ['"abc"', '"banana"']),
    ("Pair extra", "MIX(extra.first); MIX(extra.second);", ["Pair{1, 2}", "Pair{1, OPAQUE(2u)}"]),
    ("const Pair &extra", "MIX(extra.first * extra.second);", ["Pair{3, 4}", "Pair{OPAQUE(3u), 4}"]),
    ("unsigned (*extra)(unsigned)", "MIX(extra(h));", ["[](unsigned x) { return x / 3; }", "twice"]),
    ("double extra", "MIX((int)(extra * 4));", ["0.25", "-2.0"]),
    ("bool extra", "if (extra) h = ~h;", ["true", "false"]),
]


class Library:
    """The functions that all files see. Each calls only earlier ones."""

    def __init__(self, rng, differences):
        self.rng, self.taste, self.differences = rng, Taste(rng), differences
        self.header = [SHARED, "inline unsigned twice(unsigned x) { return 2 * x; }"]
        self.functions, self.inline, self.out_of_line = [], [], []
        for index in range(rng.randint(1, 3)):
            self.define(f"f{index}")

    def call(self, n, in_header=False):
        name, constants = self.rng.choice(self.functions)
        # An inline function must mean the same in every file.
        extras = [one for one in constants if not (in_header and one == "ownTable")]
        return f"{name}({', '.join(['in', n, *self.rng.sample(extras, bool(extras))])})"

    def define(self, name):
        rng = self.rng
        form = rng.choice(["inline", "inline", "template", "extern"])
        mark = value_list(rng, range(4)) if rng.random() < 0.2 else "MARK "
        parameters, constants = f"const Input &in, {mark}unsigned n", []
        lines = [rng.choice(SENSITIVE[one]) for one in self.differences if rng.random() < 0.8] + ["MIX(n);"]
        if rng.random() < 0.4:
            declared, use, constants = rng.choice(EXTRAS)
            parameters += f", MARK {declared}"
            lines.append(use)
        if rng.random() < 0.25:
            lines.append("static unsigned calls; MIX(++calls);")
        if self.functions and rng.random() < 0.7:
            lines.append(f"MIX({self.call(rng.choice(['n', 'n + 1', '2']), in_header=True)});")
        rng.shuffle(lines)
        head = f"{'NOINLINE ' * self.taste.often('noinline', 0.5, 1)}unsigned {name}({parameters})"
        start = f"unsigned h = {'Start' if form == 'template' else rng.randint(0, 99)};"
        definition = block(head, [start, *lines, "return h;"])
        if form == "extern":
            self.header.append(head + ";")
            self.out_of_line.append(definition)
        else:
            self.header.append(("template <unsigned Start> " if form == "template" else "inline ") + definition)
            name += "<5>" * (form == "template")
            self.inline.append(name)
        self.functions.append((name, constants))

    def user(self, name, is_strict, calls):
        harsh = [one for one in self.differences if is_strict]
        lines = ["unsigned h = 0, word = 0;", "float real = 0;",
                 f"Input in{{OPAQUE(1.0), OPAQUE({'1e20' if 'rounding' in harsh else '64.0'}), "
                 f"OPAQUE({2**31 - 1 if 'overflow' in harsh else 100}), OPAQUE(&word), "
                 f"OPAQUE({'(float *)&word' if 'punning' in harsh else '&real'}), false}};"]
        for call in calls:
            lines.append(f"MIX({call});")
            if "unwinding" in harsh and self.rng.random() < 0.6:
                lines.append(f"in.fails = true; try {{ h += {call}; }} catch (int) {{ MIX(9); }} in.fails = false;")
        return block(f"unsigned {name}()", [*lines, "return h;"])


def write(rng, has_cxx_library):
    possible = [one for one in DIFFERENCES if has_cxx_library or one != "unwinding"]
    differences = rng.sample(possible, rng.choice([1, 1, 2, 3]))
    library = Library(rng, differences)
    unwinds = "unwinding" in differences
    # With a second strict file, a lax copy comes before a strict one in the link.
    roles = [True, False] + [True] * (rng.random() < 0.5)
    calls = [library.call(rng.choice(["0", "1", "2", "3", "3", "OPAQUE(2u)"])) for _ in range(3)]
    parts = [[library.user(f"user{number}", is_strict, rng.sample(calls, rng.randint(1, 3) if number else
                                                                  rng.randint(3 - len(roles), 4 - len(roles))))]
             for number, is_strict in enumerate(roles)]
    for definition in library.out_of_line:
        rng.choice([part for part, is_strict in zip(parts, roles) if is_strict]).append(definition)
    parts[0] += [f"__attribute__((used)) auto *kept{index} = &{name};" for index, name in enumerate(library.inline)]
    parts[0] += ["void check(bool fails) { if (fails) throw 1; }"] * unwinds
    parts[0] += [f"unsigned user{number}();" for number in range(1, len(roles))]
    parts[0].append(block("int main()", [*(f'printf("%u\\n", user{number}());' for number in range(len(roles))),
                                         'printf("%u\\n", unwound);']))
    lto = rng.choice([[], [], ["-flto"], ["-flto=thin"]])
    sources = []
    for number, (is_strict, part) in enumerate(zip(roles, parts)):
        flags = ["-std=c++17", *compile_flags(rng), *lto, *([] if unwinds else ["-fno-exceptions"])]
        flags += [flag for one in differences for flag in DIFFERENCES[one][not is_strict]]
        text = "\n".join([f"#define FILE_NUMBER {number}", PRELUDE, *library.header, *part, ""])
        sources.append(Source(f"{'strict' if is_strict else 'lax'}{number}.cpp", text, flags))
    link_flags = [*lto, rng.choice(["-O0", "-O1", "-O2", "-O2", "-O3"])] if lto else []
    return Program(sources, link_flags + ["-lstdc++"] * unwinds, passes_at_link=bool(lto) and rng.random() < 0.75)
