"""What the generators share: the form of a program, its prelude, and random choices."""
from dataclasses import dataclass, field

OPTION = "-fplugin-arg-calltailor-"
PRELUDE = """\
#ifdef __cplusplus
extern "C"
#endif
int printf(const char *, ...);
#define MARK __attribute__((always_specialize))
#define LIST(...) __attribute__((always_specialize(__VA_ARGS__)))
#define NOINLINE __attribute__((noinline))
#define OPAQUE(x) ({ volatile __auto_type hidden = (x); hidden; })
#define MIX(x) (h = h * 31u + (unsigned)(x))
"""


@dataclass
class Source:
    name: str
    text: str
    flags: list


@dataclass
class Program:
    """The sources are in link order. Only the build under test gets the options, which are the plugin's.

    A trial is an argument with which the program does what not every build survives: see Case.trial.
    """
    sources: list
    link_flags: list = field(default_factory=list)
    options: list = field(default_factory=list)
    passes_at_link: bool = False
    trials: list = field(default_factory=list)
    features: list = field(default_factory=list)


class Taste:
    """Weights that are drawn once for a program, some of them zero.

    Many faults need the absence of a feature, which a program that has a little of everything never shows.
    """

    def __init__(self, rng, settled=()):
        self.rng = rng
        self.drawn = dict(settled)

    def weight(self, name):
        if name not in self.drawn:
            self.drawn[name] = self.rng.choice([0, 0, 1, 1, 4])
        return self.drawn[name]

    def pick(self, **choices):
        """Each choice is a usual weight and a function that gives None if it does not apply here."""
        left = {name: usual * (self.weight(name) or 1e-6) for name, (usual, _) in choices.items()}
        while left:
            name = self.rng.choices(list(left), list(left.values()))[0]
            result = choices[name][1]()
            if result is not None:
                return result
            del left[name]
        return None

    def often(self, name, *rates):
        """True at one of the rates, which is the same throughout the program."""
        if name not in self.drawn:
            self.drawn[name] = self.rng.choice(rates)
        return self.rng.random() < self.drawn[name]


def compile_flags(rng):
    level = rng.choices(["-O0", "-O1", "-O2", "-O3", "-Os"], [2, 2, 5, 3, 2])[0]
    return [level, "-ffp-contract=off", *(["-g"] if rng.random() < 0.12 else [])]


def value_list(rng, values):
    return f"LIST({', '.join(map(str, rng.sample(values, rng.randint(1, 2))))}) "


def block(head, lines):
    """Lines may hold line breaks of their own."""
    return "\n".join([f"{head} {{".lstrip(), *("  " + line.replace("\n", "\n  ") for line in lines), "}"])


def one_file(rng, parts):
    return Program([Source("case.c", PRELUDE + "\n".join(parts) + "\n", compile_flags(rng))])


def one_cxx_file(rng, parts):
    return Program([Source("case.cpp", PRELUDE + "\n".join(parts) + "\n", compile_flags(rng))], ["-lstdc++"])


def main_function(statements):
    """The statements fold their results into h, which is printed after each."""
    return block("int main(void)", ["unsigned h = OPAQUE(1u);", *(f'{statement}\nprintf("%u\\n", h);'
                                                                  for statement in statements), "return 0;"])
