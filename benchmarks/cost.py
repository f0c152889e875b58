"""What the plugin costs the compiler, and how that grows with its input."""
import random
from collections.abc import Callable
from pathlib import Path

from measure import HERE, Command, Tools, Usage, heading, instructions_of, row, text_bytes, usage_of

INTERPRETER = """
struct Step { int op, to, from, target; };
static unsigned run([[always_specialize]] const struct Step *program, unsigned *r) {
  for (int pc = 0;;) {
    const struct Step s = program[pc++];
    switch (s.op) {
    case 0: return r[0];
    case 1: r[s.to] += r[s.from]; break;
    case 2: r[s.to] ^= r[s.from] >> 3; break;
    case 3: r[s.to] *= r[s.from] | 1; break;
    case 4: if (r[s.from] & 16) pc = s.target; break;
    }
  }
}
static const struct Step program[] = {STEPS, {0}};
unsigned entry(unsigned *r) { return run(program, r); }
"""
RUNAWAY = """
__attribute__((noinline)) long walk(int left, [[always_specialize]] unsigned long path) {
  return left ? walk(left - 1, path * 2) + walk(left - 1, path * 2 + 1) : (long)path;
}
long entry(int left) { return walk(left, 1); }
"""


def compile_text(tools: Tools, text: str, *flags: str) -> tuple[Usage, int]:
    source, output = tools.scratch / "input.c", tools.scratch / "input.o"
    source.write_text(text)
    command: Command = [*tools.cc, "-std=gnu2x", "-w", "-fbracket-depth=4000", *flags, "-c", source, "-o", output]
    return usage_of(command), output.stat().st_size


def marked_calls(count: int) -> str:
    functions = (f"__attribute__((noinline)) int f{n}(int x, [[always_specialize]] int by) {{ return x / by + {n}; }}"
                 for n in range(count // 100))
    callers = (f"int g{n}(int x) {{ return f{n // 100}(x, {n % 100 + 2}); }}" for n in range(count))
    return "\n".join([*functions, *callers])


def interpreted(length: int) -> str:
    rng = random.Random(1)
    steps = (f"{{{rng.choice([1, 1, 2, 2, 3, 3, 4])}, {rng.randrange(8)}, {rng.randrange(8)}, "
             f"{max(0, min(length, at + rng.randint(-6, 12)))}}}" for at in range(length))
    return INTERPRETER.replace("STEPS", ", ".join(steps))


def writes(count: int) -> str:
    steps = (f"o.a = {n % 8}; sum += use(&o); if (outside(0)) {{ o.b = {n % 3}; sum += use(&o); }}"
             for n in range(count // 2))
    return ("struct Options { int a, b; }; int outside(int);\n"
            "__attribute__((noinline)) static int use([[always_specialize]] const struct Options *o)"
            " { return outside(o->a + o->b); }\n"
            "int all(void) { struct Options o = {1, 2}; int sum = 0;\n" + "\n".join(steps) + "return sum; }")


def initializer(depth: int) -> str:
    return ("int same([[always_specialize]] int k) { return k; }\n"
            "struct Node { int value; const struct Node *next; };\n"
            "const struct Node *list = " + "&(const struct Node){1, " * depth + "0" + "}" * depth + ";")


def address_mixing(rounds: int) -> str:
    return ("int anchor;\n"
            "static long mix([[always_specialize]] long h, [[always_specialize]] int rounds)"
            " { return rounds ? mix(h ^ (h + rounds), rounds - 1) : h; }\n"
            f"long seed(void) {{ return mix((long)&anchor, {rounds}); }}")


def unread_bytes(size: int) -> str:
    return (f"struct Job {{ int mode; char scratch[{size}]; }};\n"
            "__attribute__((noinline)) int modeOf([[always_specialize]] const struct Job *job) { return job->mode; }\n"
            "int all(void) { struct Job job; int sum = 0;"
            + "".join(f"job.mode = {n}; sum += modeOf(&job);" for n in range(100)) + "return sum; }")


def doubling_chain(length: int) -> str:
    head = "__attribute__((noinline)) static long f{}(long x, [[always_specialize]] long k)"
    links = (head.format(n) + f" {{ return f{n - 1}(x, 2 * k) ^ f{n - 1}(x + 1, 2 * k + 1); }}"
             for n in range(1, length))
    return "\n".join([head.format(0) + " { return x / k; }", *links,
                      f"long top(long x) {{ return f{length - 1}(x, 1); }}"])


def scaling(tools: Tools) -> None:
    """Each input at two sizes, of which the second is ten times the first."""
    inputs: dict[str, tuple[Callable[[int], str], int]] = {
        "marked calls": (marked_calls, 500), "instructions of an interpreted program": (interpreted, 1000),
        "writes to one object": (writes, 1000), "levels of an initializer": (initializer, 40),
        "rounds of mixing an address": (address_mixing, 40), "unread bytes": (unread_bytes, 100000),
        "functions that double their constants": (doubling_chain, 26)}
    heading("input", "compile s", "peak MiB", "object KB", "plain Clang s")
    for name, (write, size) in inputs.items():
        used, sizes = zip(*(compile_text(tools, write(n), tools.load) for n in (size, 10 * size)))
        plain = [compile_text(tools, write(n))[0] for n in (size, 10 * size)]
        row([f"{size:,} / {10 * size:,} {name}", " / ".join(f"{one.cpu_seconds:.2f}" for one in used),
             " / ".join(f"{one.peak_mib:.0f}" for one in used), " / ".join(f"{one / 1000:.0f}" for one in sizes),
             " / ".join(f"{one.cpu_seconds:.2f}" for one in plain)])
    endless, object_size = compile_text(tools, RUNAWAY, tools.load)
    row(["a recursion without end", endless.cpu_seconds, round(endless.peak_mib), round(object_size / 1000), ""])


def overhead(tools: Tools) -> None:
    rules = tools.scratch / "many.marks"
    rules.write_text("[always_specialize]\n" + "".join(f"fun:*module{n}::run*=n\n" for n in range(10000)))
    plain: Command = [*tools.cc, "-c", HERE / "libraries/resize.c", "-O0", "-o", tools.scratch / "unmarked.o"]
    instructions, memory = instructions_of(plain), usage_of(plain).peak_mib
    heading("unmarked code", "compiler instructions", "peak memory")
    setups: dict[str, list[str]] = {"with the plugin": [],
                                    "and 10,000 rules": [f"-fplugin-arg-calltailor-marks={rules}"]}
    for name, flags in setups.items():
        command = [*plain, tools.load, *flags]
        row([name, f"{instructions_of(command) / instructions - 1:+.2%}",
             f"{usage_of(command).peak_mib / memory - 1:+.2%}"])


def internalize(tools: Tools) -> None:
    """Programs of several files, each of which gets local bodies of its own."""
    gtest = Path("/usr/src/googletest/googletest")
    library = [file for file in sorted(gtest.glob("src/*.cc")) if file.name != "gtest-all.cc"]
    tests = [gtest / f"test/googletest-{name}-test.cc" for name in ("message", "printers", "test-part")]
    setups: list[Command] = [[], [tools.load, "-fplugin-arg-calltailor-internalize=all"]]
    heading("internalize=all / plain", "files", "instructions run", "text", "compile time")
    for name, sources in {"googletest": [*library, *tests], "nlohmann-json": sorted(HERE.glob("json/*.cpp"))}.items():
        figures = []
        for flags in setups:
            program = tools.scratch / "program"
            build = usage_of([*tools.cxx, "-w", f"-I{gtest}", f"-I{gtest}/include", *flags, *sources, "-o", program])
            run = instructions_of([program, "--gtest_filter=-*Death*", "--gtest_repeat=20"])
            figures.append([run, text_bytes(program), build.cpu_seconds])
        row([name, len(sources), *(f"{after / before:.3f}" for before, after in zip(*figures))])
