"""Seeded programs that are valid, deterministic and free of undefined behaviour, and print a checksum."""
import random

from . import files, interpreters, structs
from .program import OPTION

WRITERS = {"structs": structs.write, "interpreters": interpreters.write, "files": files.write}
# Programs of several files cost the most to build.
SHARES = {"structs": 10, "interpreters": 5, "fallback": 4, "files": 1}
KINDS = list(SHARES)


def pick_kind(rng, kinds):
    return rng.choices(kinds, [SHARES[kind] for kind in kinds])[0]


def generate(seed, kind=None, has_cxx_library=True):
    """Returns the kind and the program. Naming the kind that the seed would pick gives the same program."""
    rng = random.Random(seed)
    picked = pick_kind(rng, KINDS)
    kind = kind or picked
    program = WRITERS[pick_kind(rng, list(WRITERS)) if kind == "fallback" else kind](rng, has_cxx_library)
    if kind == "fallback":
        program.options.append(f"{OPTION}max-clones={rng.randint(0, 3)}")
    program.options += [OPTION + option for option in ("internalize=all", "eliminate-calls=on") if rng.random() < 0.12]
    return kind, program
