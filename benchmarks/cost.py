"""What the plugin costs the compiler, and how that grows with its input."""
import random
import re
import subprocess

from measure import HERE, ROOT, Command, Tools, Usage, heading, instructions_of, row, text_bytes, usage_of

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


def compile_text(tools: Tools, text: str) -> tuple[Usage, int]:
    source, output = tools.scratch / "input.c", tools.scratch / "input.o"
    source.write_text(text)
    return usage_of([*tools.cc, "-std=gnu2x", "-w", tools.load, "-c", source, "-o", output]), text_bytes(output)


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


def scaling(tools: Tools) -> None:
    heading("input", "compile s", "peak MiB", "code bytes")
    inputs = {f"{count} marked calls": marked_calls(count) for count in (500, 5000)}
    inputs |= {f"program of {length} instructions": interpreted(length) for length in (100, 1000, 10000)}
    inputs["recursion without end"] = RUNAWAY
    for name, text in inputs.items():
        used, size = compile_text(tools, text)
        row([name, used.cpu_seconds, round(used.peak_mib), size])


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


def suggest(tools: Tools) -> None:
    heading("file", "calltailor-suggest / -fsyntax-only")
    for source in [HERE / "libraries/hashmap.c", HERE / "libraries/tga.c", HERE / "workloads/sort.cpp"]:
        commands: list[Command] = [
            [tools.plugin.parent.parent / "bin/calltailor-suggest", "--system-headers", source, "--", "-O2"],
            [*tools.cc, "-fsyntax-only", source]]
        tool, parse = (min(usage_of(command).cpu_seconds for _ in range(tools.rounds)) for command in commands)
        row([source.name, tool / parse])


def internalize(tools: Tools) -> None:
    heading("internalize=all / plain", "run time", "text", "compile time", "local bodies", "of them read-only")
    for name, turns in {"json": "2000", "fmt": "5000", "eigen": "10000"}.items():
        plain: Command = [*tools.cxx, "-w", ROOT / f"test/differential/programs/{name}.cpp"]
        local = [*plain, tools.load, "-fplugin-arg-calltailor-internalize=all"]
        programs = [tools.scratch / "plain", tools.scratch / "local"]
        builds = [usage_of([*command, "-o", path]).cpu_seconds for command, path in zip([plain, local], programs)]
        runs = [[usage_of([path, turns]).cpu_seconds for path in programs] for _ in range(tools.rounds)]
        code = subprocess.check_output([*local, "-S", "-emit-llvm", "-o-"], text=True)
        groups = re.findall(r"^define .*@__internal_.* (#\d+)", code, re.MULTILINE)
        pure = re.findall(r"^attributes (#\d+) = .*memory\((?![^)]*write)", code, re.MULTILINE)
        row([name, min(run[1] for run in runs) / min(run[0] for run in runs),
             text_bytes(programs[1]) / text_bytes(programs[0]), builds[1] / builds[0], len(groups),
             sum(group in pure for group in groups)])
