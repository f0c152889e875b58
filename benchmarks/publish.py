#!/usr/bin/env python3
"""Put the tables that run.py has printed into docs/benchmarks.md, and make the README's table from those.

usage: run.py real more | publish.py        publish.py --check < /dev/null
"""
import argparse
import re
import sys

from measure import ROOT

TABLE = re.compile(r"^(\|.*\n)(?:\|.*\n)+", re.MULTILINE)
TITLES = {"bpf": "libpcap's packet filter", "lua-match": "Lua's pattern matcher", "lua-vm": "Lua's VM, one function",
          "musl-printf": "musl's `snprintf`", "stb-sprintf": "stb_sprintf", "std-format": "libc++'s `std::format`",
          "hashmap": "stb_ds", "resize": "stb_image_resize", "tga": "stb_image_write", "opus": "Opus",
          "musl-fnmatch": "musl's `fnmatch` (tried once)", "musl-strftime": "musl's `strftime` (tried once)"}


def rows_of(page: str, start: str) -> list[dict[str, str]]:
    """Those of the one table whose heading starts so."""
    [table] = [found[0] for found in TABLE.finditer(page) if found[1].startswith(start)]
    titles, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines())
    return [dict(zip(titles, cells, strict=True)) for cells in rows]


def summary(page: str) -> str:
    text = "text: marks over plain"
    found = [(one["program"], *one["marks"].split(" / "), one[text]) for one in rows_of(page, "| program | -O3 |")]
    found += [(one["library"], one["times fewer instructions"], one["times less time"], one[text])
              for one in rows_of(page, "| library | times fewer instructions |")]
    return "".join(f"| {TITLES.get(name, name)} | {float(time):.1f} | {float(fewer):.1f} | {size} |\n"
                   for name, fewer, time, size in sorted(found, key=lambda one: -float(one[2])))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a page would change")
    args = parser.parse_args()
    figures, readme = ROOT / "docs/benchmarks.md", ROOT / "README.md"
    page = figures.read_text()
    for new in TABLE.finditer(sys.stdin.read()):
        old = [found[0] for found in TABLE.finditer(page) if found[1] == new[1]]
        if len(old) != 1:
            sys.exit(f"{figures.name} has {len(old)} tables with the heading {new[1]}")
        page = page.replace(old[0], new[0])
    heading = "| program | times less time | times fewer instructions | code size |\n|---|---|---|---|\n"
    front = TABLE.sub(lambda old: heading + summary(page) if old[0].startswith(heading) else old[0], readme.read_text())
    for path, text in ((figures, page), (readme, front)):
        if not args.check:
            path.write_text(text)
        elif path.read_text() != text:
            sys.exit(f"{path.name} is out of date; run benchmarks/publish.py < /dev/null")


if __name__ == "__main__":
    main()
