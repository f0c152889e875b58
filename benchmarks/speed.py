"""How fast the programs run, as speed-ups over plain clang -O2."""
import math
import sys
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
    shown: dict[str, Command] = {
        "a bytecode interpreter": [*tools.cc, ROOT / "examples/interpreter.c"],
        "stb_sprintf, unedited": [*tools.cc, HERE / "real/stb-sprintf.c"],
        "stb_image_write, unedited": [*tools.cc, HERE / "libraries/tga.c"],
        "a formula typed at run time": [*tools.cxx, f"-I{ROOT}/headers", *tools.runtime,
                                        ROOT / "examples/expression.cpp"]}
    lines = [f"{'program':28} {'times faster':>12} {'code size':>10}"]
    for title, plain in shown.items():
        print(f"  {title}", file=sys.stderr, flush=True)
        marks = Path(plain[-1]).with_suffix(".marks")
        flags = [f"-fplugin-arg-calltailor-marks={marks}"] if marks.exists() else []
        base, marked = race(tools, {"plain": [*plain, "-lm"], "marked": [*plain, "-lm", tools.load, *flags]}).values()
        lines.append(f"{title:28} {base.seconds / marked.seconds:12.1f} {marked.text_bytes / base.text_bytes:10.2f}")
    print("\nWith marks, against clang -O2. Each pair has printed the same result.\n", *lines, sep="\n")
