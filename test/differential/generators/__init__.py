"""Seeded programs that are valid, deterministic and free of undefined behaviour, and print a checksum."""
import random

from . import files, following, formatters, guests, interpreters, libraries, machines, pairs, resuming, structs
from .program import OPTION

WRITERS = {"structs": structs.write, "interpreters": interpreters.write, "files": files.write,
           "machines": machines.write, "formatters": formatters.write, "following": following.write,
           "resuming": resuming.write, "libraries": libraries.write, "guests": guests.write}
# Pairs get every fifth seed, resuming machines every seventh of the rest, libraries every eleventh, and each family
# half of the others. Programs of several files cost the most to build.
FAMILIES = {"copying": {"structs": 10, "interpreters": 5, "fallback": 4, "files": 1},
            "evaluating": {"machines": 9, "formatters": 5, "following": 6}}
KINDS = [*WRITERS, "fallback", "pairs", *FAMILIES]
PAIRS_EVERY = 5  # It shares no factor with the number of pairs, so the mix has them all.
RESUMING_EVERY = 7
LIBRARIES_EVERY = 11


def pick_kind(rng, family, without=None):
    shares = {kind: share for kind, share in FAMILIES[family].items() if kind != without}
    return rng.choices(list(shares), list(shares.values()))[0]


def generate(seed, kind=None, target=None, at_run_time=False):
    """Returns the kind and the program. Naming the kind or family that the seed would pick gives the same program."""
    rng = random.Random(seed)
    picked = pick_kind(rng, kind if kind in FAMILIES else list(FAMILIES)[seed % len(FAMILIES)])
    if kind is None and seed % PAIRS_EVERY == 0:
        picked = "pairs"
    elif kind is None and seed % RESUMING_EVERY == 0:
        picked = "resuming"
    elif kind is None and seed % LIBRARIES_EVERY == 0 and not at_run_time:
        picked = "libraries"
    kind = picked if kind in (None, *FAMILIES) else kind
    if kind == "pairs":
        program = pairs.write(rng, seed, target, at_run_time)
    else:
        writer = WRITERS[pick_kind(rng, "copying", without=kind) if kind == "fallback" else kind]
        program = writer(rng, not target)  # The cross toolchains have no C++ library.
    if kind == "fallback":
        program.options.append(f"{OPTION}max-clones={rng.randint(0, 3)}")
    program.options += [OPTION + option for option in ("internalize=all", "eliminate-calls=on") if rng.random() < 0.12]
    # Tiny budgets and missing resume points make a copy take its rare exits, and small handlers are shared too.
    if kind != "pairs" and rng.random() < (0.4 if kind in ("resuming", "libraries") else 0.1):
        program.options.append(f"{OPTION}stress={rng.randint(1, 1000)}")
    return kind, program
