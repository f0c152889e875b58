"""A formatter as programs have it: with many calls, with cold ones, built for size, or in a file of its own."""
import re

from .formatters import HEADER, Formatter
from .program import PRELUDE, Program, Source


def flags_of(rng):
    return [rng.choice(["-O2", "-O2", "-O2", "-O3", "-Os", "-Oz"]), "-ffp-contract=off", *["-g"] * (rng.random() < 0.2)]


def with_cold_calls(rng, main):
    """They run all the same, since nothing that must be right may depend on what is cold."""
    share = rng.choice([0, 0, 0.3, 1])
    return re.sub(r"h = emit\(.*\); (?=MIX)", lambda call: f"if (__builtin_expect(OPAQUE(1), 0)) {call[0]}"
                  if rng.random() < share else call[0], main)


def write(rng, has_cxx_library):
    *library, main = Formatter(rng).parts(rng.choice([(1, 3), (9, 14)]))
    main, flags = with_cold_calls(rng, main), flags_of(rng)
    if rng.random() < 0.5:
        return Program([Source("case.c", PRELUDE + "\n".join([*library, main, ""]), flags)])
    heading = re.search(r"unsigned emit\(.*\.\.\.\)", library[-1])[0]
    lto = rng.choice(["-flto=thin", "-flto=full"])
    own = "\n".join([PRELUDE, *library, ""]).replace("static unsigned emit(", "unsigned emit(")
    header = HEADER.replace("static unsigned cells", "extern unsigned cells")
    user = "\n".join([PRELUDE, header, heading + ";", main, ""])
    return Program([Source("library.c", own.replace("static unsigned cells", "unsigned cells"), [*flags, lto]),
                    Source("main.c", user, [*rng.choice([flags, flags, flags_of(rng)]), lto])], passes_at_link=True)
