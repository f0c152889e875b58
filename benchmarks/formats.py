"""A logger with more and more different formats, which are called in shuffled order."""
import math
import random
import subprocess
from pathlib import Path

from measure import HERE, ROOT, Command, Tools, heading, race, row, usage_of
from real import REAL, instructions_of_work

COUNTS = [3, 30, 300, 1000]
CALLS = 12000
WORDS = ("request status bytes user session cache miss hit retry timeout queue depth worker shard index path offset "
         "length error opened closed from to in at for of id key value took").split()
NUMBER, WIDE, TEXT = "(int)(v >> 12) - 9", "(long long)v * 977", "names[v >> 30]"
# Each conversion with its argument, and how common it is.
CONVERSIONS = [("%d", NUMBER, 24), ("%s", TEXT, 24), ("%u", "v >> 8", 10), ("%x", "v", 5), ("%08x", "v", 5),
               ("%lld", WIDE, 5), ("%02d", "v % 60", 4), ("%5d", NUMBER, 3), ("%-16s", TEXT, 3),
               ("%c", "'a' + v % 26", 3), ("%.2f", "v * 1e-6", 3), ("%zu", "(size_t)v", 3), ("%04x", "v >> 16", 2),
               ("%.8s", TEXT, 2), ("%3u", "v % 900", 2), ("%#llx", WIDE, 1), ("%g", "v * 1e-3", 1)]


def sites(count: int) -> str:
    rng = random.Random(count)
    lines = []
    for number in range(count):
        chosen = rng.choices(CONVERSIONS, [weight for _, _, weight in CONVERSIONS], k=rng.randint(1, 4))
        text = "".join(" ".join(rng.sample(WORDS, rng.randint(1, 2))) + rng.choice([" ", "=", ": "]) + conversion + " "
                       for conversion, _, _ in chosen)
        lines.append(f'SITE({number}, "{text}#{number}\\n", {", ".join(argument for _, argument, _ in chosen)})')
    lines.append(f"static int (*const sites[])(unsigned) = {{{', '.join(f'site{one}' for one in range(count))}}};")
    return "\n".join(lines) + "\n"


def plot(rows: dict[int, tuple[float, float]]) -> str:
    """Time and text over those of the plain build, against the number of formats."""
    parts = ['<svg xmlns="http://www.w3.org/2000/svg" width="720" height="250" '
             'font-family="sans-serif" font-size="12">',
             '<rect width="720" height="250" fill="white"/>']
    for column, title in enumerate(["time, marks over plain", "text, marks over plain"]):
        left, top = 50 + 360 * column, math.ceil(max(ratios[column] for ratios in rows.values()))
        points = [(left + 280 * math.log(count / COUNTS[0]) / math.log(COUNTS[-1] / COUNTS[0]),
                   200 - 160 * ratios[column] / top, count, ratios[column]) for count, ratios in rows.items()]
        plain = 200 - 160 / top
        parts += [f'<text x="{left}" y="18" font-weight="bold">{title}</text>',
                  f'<path d="M{left - 15} 200h310" stroke="black"/>',
                  f'<path d="M{left - 15} {plain:.0f}h310" stroke="gray" stroke-dasharray="4"/>',
                  f'<text x="{left - 45}" y="{plain + 4:.0f}" fill="gray">plain</text>',
                  f'<text x="{left + 140}" y="238" text-anchor="middle">different formats</text>',
                  f'<polyline points="{" ".join(f"{x:.0f},{y:.0f}" for x, y, _, _ in points)}" fill="none" '
                  'stroke="steelblue" stroke-width="2"/>']
        for x, y, count, ratio in points:
            parts += [f'<circle cx="{x:.0f}" cy="{y:.0f}" r="3" fill="steelblue"/>',
                      f'<text x="{x:.0f}" y="{y - 8:.0f}" text-anchor="middle">{ratio:.2f}</text>',
                      f'<text x="{x:.0f}" y="216" text-anchor="middle">{count:,}</text>']
    return "\n".join([*parts, "</svg>\n"])


def formats(tools: Tools) -> None:
    subprocess.run([ROOT / "scripts/install-packages", "benchmark", tools.llvm], check=True)
    heading("formats", "times fewer instructions", "times less time", "text KB: plain / marks",
            "compile s: plain / marks")
    ratios = {}
    for count in COUNTS:
        (tools.scratch / "sites.h").write_text(sites(count))
        plain: Command = [*tools.cc, "-w", f"-DCALLS={CALLS}", f"-I{tools.scratch}", HERE / "formats.c"]
        builds = {"plain": plain,
                  "marks": [*plain, tools.load, f"-fplugin-arg-calltailor-marks={REAL / 'stb-sprintf.marks'}"]}
        before, after = race(tools, builds).values()
        seconds = [min(usage_of([*build, "-o", tools.scratch / "timed"]).cpu_seconds for _ in range(2))
                   for build in builds.values()]
        row([f"{count:,}", instructions_of_work(before.program) / instructions_of_work(after.program),
             before.seconds / after.seconds, f"{before.text_bytes / 1000:.0f} / {after.text_bytes / 1000:.0f}",
             f"{seconds[0]:.2f} / {seconds[1]:.2f}"])
        ratios[count] = (after.seconds / before.seconds, after.text_bytes / before.text_bytes)
    Path("formats.svg").write_text(plot(ratios))
