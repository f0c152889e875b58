"""How fast the programs run, as speed-ups over plain clang -O2."""
import math
import subprocess
from pathlib import Path
from statistics import geometric_mean

from measure import HERE, ROOT, Command, Tools, heading, race, row

FORCED = ["force-specialization", "funcspec-for-literal-constant", "funcspec-on-address", "funcspec-max-clones=100",
          "funcspec-max-iters=20", "funcspec-min-function-size=1"]


def draw_chart(speed_ups: dict[str, dict[str, float]], path: Path) -> None:
    colours = {"templates": "#9aa5b1", "marks": "#1f6feb"}
    left, per_doubling, step, top = 110, 85, 34, 46
    bottom = top + step * len(speed_ups)
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="680" height="{bottom + 30}" font-family="sans-serif" '
             'font-size="12"><rect width="100%" height="100%" fill="white"/>',
             '<text x="10" y="22" font-size="14">Speed-up over clang -O2, on a log scale</text>']
    for index, (name, colour) in enumerate(colours.items()):
        parts.append(f'<rect x="{460 + 100 * index}" y="12" width="12" height="12" fill="{colour}"/>'
                     f'<text x="{477 + 100 * index}" y="22">{name}</text>')
    for power in range(-1, 6):
        x = left + (power + 1) * per_doubling
        parts.append(f'<path d="M{x} {top}V{bottom}" stroke="{"#ddd" if power else "#333"}"/>'
                     f'<text x="{x}" y="{bottom + 18}" text-anchor="middle">{2 ** power}x</text>')
    for line, (workload, ratios) in enumerate(speed_ups.items()):
        parts.append(f'<text x="10" y="{top + step * line + 20}">{workload}</text>')
        for index, (name, colour) in enumerate(colours.items()):
            y, width = top + step * line + 4 + 13 * index, math.log2(ratios[name]) * per_doubling
            parts.append(f'<rect x="{left + per_doubling + min(width, 0):.0f}" y="{y}" width="{abs(width):.0f}" '
                         f'height="12" fill="{colour}"/><text x="{left + per_doubling + max(width, 0) + 4:.0f}" '
                         f'y="{y + 10}">{ratios[name]:.1f}</text>')
    path.write_text("\n".join([*parts, "</svg>\n"]))


def workloads(tools: Tools) -> None:
    setups = {
        "plain": tools.cxx,
        "-O3": [*tools.cxx, "-O3"],
        "GCC -O3": ["g++", "-O3", "-std=c++20"],
        "forced": [*tools.cxx, *(f"-mllvm=-{flag}" for flag in FORCED)],
        "templates": [*tools.cxx, "-DBY_HAND"],
        "marks": [*tools.cxx, "-DMARKED", tools.load],
    }
    shown = list(setups)[1:]
    heading("workload", *shown, "code bytes: plain / templates / marks", "compile s: plain / templates / marks")
    speed_ups = {}
    for source in sorted((HERE / "workloads").glob("*.cpp")):
        results = race(tools, {name: [*flags, source] for name, flags in setups.items()})
        speed_ups[source.stem] = {name: results["plain"].seconds / results[name].seconds for name in shown}
        costs = [results[name] for name in ("plain", "templates", "marks")]
        row([source.stem, *speed_ups[source.stem].values(), " / ".join(str(cost.text_bytes) for cost in costs),
             " / ".join(f"{cost.build.cpu_seconds:.2f}" for cost in costs)])
    means = {name: geometric_mean(ratios[name] for ratios in speed_ups.values()) for name in shown}
    row(["geometric mean", *means.values(), "", ""])
    rest = sorted(speed_ups.values(), key=lambda ratios: ratios["marks"])[:-2]
    row(["without the two best", *(geometric_mean(ratios[name] for ratios in rest) for name in shown), "", ""])
    draw_chart({**speed_ups, "geometric mean": means}, Path("workloads.svg"))


def libraries(tools: Tools) -> None:
    heading("library", "-O3", "marks")
    for source in sorted((HERE / "libraries").glob("*.c")):
        plain: Command = [*tools.cc, source, "-lm"]
        marks = f"-fplugin-arg-calltailor-marks={source.with_suffix('.marks')}"
        results = race(tools, {"plain": plain, "-O3": [*plain, "-O3"], "marks": [*plain, tools.load, marks]})
        base = results.pop("plain").seconds
        row([source.stem, *(base / result.seconds for result in results.values())])


def examples(tools: Tools) -> None:
    heading("example", "set-up", "speed-up")
    interpreter: Command = [*tools.cc, ROOT / "examples/interpreter.c"]
    sleef: Command = [*tools.cc, "-mavx2", ROOT / "examples/sleef.c", "-lsleef", "-lm"]
    races: dict[str, dict[str, Command]] = {
        "interpreter": {"plain": interpreter, "marked": [*interpreter, tools.load]},
        "sleef": {"plain": sleef, "implemented_by": [*sleef, tools.load], "explicit calls": [*sleef, "-DBY_HAND"]},
    }
    for example, builds in races.items():
        results = race(tools, builds)
        base = results.pop("plain").seconds
        for name, result in results.items():
            row([example, name, base / result.seconds])


def demo(tools: Tools) -> None:
    shown = {"A bytecode interpreter with one mark": ROOT / "examples/interpreter.c",
             "stb_image_write, unedited": HERE / "libraries/tga.c",
             "stb_sprintf, unedited": HERE / "real/stb-sprintf.c"}
    for title, source in shown.items():
        marks = source.with_suffix(".marks")
        flags = [f"-fplugin-arg-calltailor-marks={marks}"] if marks.exists() else []
        print(f"\n{title} ({source.relative_to(ROOT)})")
        marked: Command = [*tools.cc, source, tools.load, *flags]
        remarks = subprocess.run([*marked, "-c", "-o/dev/null", "-Rpass=calltailor"], capture_output=True, text=True,
                                 check=True).stderr
        for line in remarks.splitlines():
            if "remark: " in line:
                print("  " + line.split("remark: ")[1].split(" [-R")[0])
        results = race(tools, {"plain": [*tools.cc, source, "-lm"], "marked": [*marked, "-lm"]})
        print(f"  speed-up over clang -O2: {results['plain'].seconds / results['marked'].seconds:.1f}x, same result")

    print("\nA formula that is typed while the program runs (examples/expression.cpp)")
    plain: Command = [*tools.cxx, f"-I{ROOT}/headers", ROOT / "examples/expression.cpp", *tools.runtime]
    results = race(tools, {"plain": plain, "marked": [*plain, tools.load]})
    print("  " + subprocess.run(["env", "CALLTAILOR_JIT=log", results["marked"].program], capture_output=True,
                                text=True, check=True).stderr.strip().replace("\n", "\n  "))
    print(f"  speed-up over clang -O2, with the compile: {results['plain'].seconds / results['marked'].seconds:.1f}x, "
          "same result")
