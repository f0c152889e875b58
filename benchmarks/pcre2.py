"""PCRE2's interpreter with a marks file, beside its own JIT."""
import os
from unittest.mock import patch

from jit import JIT, compile_times
from measure import Command, Tools, heading, race, row, usage_of
from real import debian_source

COLD = ("auto_possess chartables compile context extuni find_bracket jit_compile match_data newline ord2utf "
        "pattern_info script_run string_utils study tables ucd valid_utf xclass")


def pcre2(tools: Tools) -> None:
    source = debian_source("godot") / "thirdparty/pcre2/src"  # It carries PCRE2 10.34.
    flags: Command = [*tools.cc, "-w", f"-I{source}", "-DHAVE_CONFIG_H", "-DHAVE_MEMMOVE", "-DHAVE_STDINT_H",
                      "-DPCRE2_CODE_UNIT_WIDTH=8", "-DPCRE2_STATIC", "-DSUPPORT_UNICODE", "-DSUPPORT_JIT"]
    objects = [tools.scratch / f"{name}.o" for name in COLD.split()]
    for one in objects:
        usage_of([*flags, "-c", source / f"pcre2_{one.stem}.c", "-o", one])
    clang = min(usage_of([*flags, "-c", source / "pcre2_match.c", "-o", tools.scratch / "match.o"]).cpu_seconds
                for _ in range(3))
    heading("lines", "marked", "times less time", "its own JIT", "compile ms, of each pattern",
            "`clang -O2` on `pcre2_match.c`, ms")
    # A processor learns the branches of the short input by heart.
    for lines in (400, 8000):
        plain: Command = [*flags, f"-DLINES={lines}", JIT / "pcre2.c", *objects, "-pthread", *tools.runtime]
        builds: dict[str, Command] = {
            name: [*plain, tools.load, f"-fplugin-arg-calltailor-marks={JIT / marks}"]
            for name, marks in (("pattern and options", "pcre2.marks"), ("pattern", "pcre2-pattern.marks"))}
        with patch.dict(os.environ, CALLTAILOR_JIT="eager"):
            results = race(tools, {"plain": plain, "own": [*plain, "-DOWN_JIT"], **builds})
        for name in builds:
            row([lines, name, *(results["plain"].seconds / results[one].seconds for one in (name, "own")),
                 ", ".join(f"{seconds * 1000:.0f}" for seconds in compile_times(tools, results[name].program)),
                 round(clang * 1000)])
