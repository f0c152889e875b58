"""Partly constant structs that go through chains of marked functions: by value, by pointer and as variable arguments.

Every object is initialized before its first use, and only a whole statement has side effects. A pointer field leads to
a global or to a local of main, so it never dangles.
"""
from collections import namedtuple
from dataclasses import dataclass

from .layouts import (CELL, DOUBLE, TEXT, TYPEDEFS, U64, UNSIGNED, VECTORS, Scalar, Sequence, Struct, random_scalar,
                      random_structs, walk)
from .program import Taste, block, one_file, value_list

# Calls of these stay until their arguments are specialized, so their results are constants only a round later.
HELPERS = """\
unsigned table[4] = {5, 6, 7, 8};
static const unsigned primes[4] = {2, 3, 5, 7};
static unsigned next(MARK unsigned x) { return x + 1; }
static unsigned at(const unsigned *from, MARK unsigned i) { return from[i % 4]; }"""
# Static functions are emitted last, so this odd size keeps the plugin's constants from being aligned by luck.
REPORT = """\
static void report(unsigned h) {
  static const char odd[3] = {1, 2, 3};
  printf("%u\\n", h + *OPAQUE(odd) + cells[0] + 3 * cells[1] + 5 * cells[2] + 7 * cells[3]);
}"""
# Features that rarely meet by chance. A theme settles their weights and rates, and leaves the others to the seed.
THEMES = [
    {},
    {},
    {"variadic": 0.6, "scalar": 4},
    {"variadic": 0, "late arguments": 0.9, "choice": 8, "word": 8, "scalar": 4, "by_pointer": 4, "constant": 4,
     "read": 4, "results in fields": 1, "accessors": 0.8, "static": 0.2, "noinline": 0.9, "reads back": 0.2},
    {"variadic": 0, "aligned": 0.6, "nesting": 0.6, "array": 4, "copy": 8, "by_const": 8, "accessors": 0.8,
     "noinline": 0.9, "marked": 1},
]

Place = namedtuple("Place", "path layout addressable writable root")
Parameter = namedtuple("Parameter", "name layout passing mark")  # It is passed by "value", "pointer" or "const".


@dataclass
class Function:
    name: str
    parameters: list
    result: object
    recursive: bool = False
    variable: list = None  # The types of the variable arguments.
    has_format: bool = False


class Body:
    """Writes the statements of one function. All that it reads goes into its checksum, h."""

    def __init__(self, world, is_main=False, is_accessor=False):
        self.world, self.rng, self.taste = world, world.rng, world.taste
        self.is_main, self.is_accessor = is_main, is_accessor
        self.places, self.lines, self.locals = [], [], 0

    def add(self, root, layout, writable=True, addressable=True):
        self.places += [Place(path, part, addressable and has_address, writable, root)
                        for path, part, has_address in walk(root, layout)]

    def find(self, test):
        """Picks the object first, so that large ones do not crowd out the rest."""
        found = [place for place in self.places if test(place)]
        if not found:
            return None
        root = self.rng.choice(list(dict.fromkeys(place.root for place in found)))
        return self.rng.choice([place for place in found if place.root == root])

    def field(self):
        in_object = self.rng.random() < 0.6 and self.find(lambda p: isinstance(p.layout, Scalar) and p.path != p.root)
        place = in_object or self.find(lambda p: isinstance(p.layout, Scalar))
        return place and place.layout.read(place.path)

    def element(self):
        place = self.find(lambda p: isinstance(p.layout, Sequence))
        if not place:
            return None
        start = f"{place.path}[{self.run_time()} % {place.layout.count}]"
        path, layout, _ = self.rng.choice([p for p in walk(start, place.layout.element) if isinstance(p[1], Scalar)])
        return layout.read(path)

    def run_time(self):
        return "h" if self.rng.random() < 0.2 else f"OPAQUE({self.rng.randint(0, 9)}u)"

    def lookup(self):
        return f"at({self.rng.choice(['table', 'table', 'cells', 'primes'])}, {self.rng.randint(0, 3)})"

    def condition(self):
        source = self.field() if self.rng.random() < 0.25 else None
        return f"{source or self.run_time()} % {self.rng.randint(2, 4)}"

    def choice(self):
        """Two loads of one type become one load through a chosen address."""
        word = self.find(lambda p: p.layout == UNSIGNED and p.path != p.root)
        arms = [word.path if word else self.field() or "h",
                self.lookup() if self.rng.random() < 0.7 else self.field() or "1u"]
        self.rng.shuffle(arms)
        return f"({self.condition()} ? {arms[0]} : {arms[1]})"

    def number(self):
        return self.taste.pick(field=(6, self.field), element=(2, self.element), choice=(10, self.choice),
                               lookup=(0.5, self.lookup), successor=(1, lambda: f"next({self.field() or 'h'})"))

    def late(self, layout):
        return layout.computed(f"next({self.rng.randint(0, 3)})")

    def scalar(self, layout, known=None):
        """A constant if known is true, and a run-time value if it is false."""
        constant = layout.constant(self.rng)
        if known is not None:
            return constant if known else f"OPAQUE({constant})"
        same = self.find(lambda p: p.layout == layout)
        target = self.is_main and layout == CELL and self.find(
            lambda p: p.layout == UNSIGNED and p.addressable and p.writable)
        return self.taste.pick(
            constant=(4, lambda: constant), opaque=(2, lambda: f"OPAQUE({constant})"),
            late=(1, lambda: self.late(layout)),
            handed_on=(4, lambda: same and same.path), computed=(1, lambda: layout.computed(f"({self.number()})")),
            escaping=(3, lambda: f"&{target.path}" if target else None))

    def values(self, layout, known=None):
        """The scalars of an object as nested lists. A part may be wholly constant while the rest is not."""
        if isinstance(layout, Scalar):
            return self.scalar(layout, known)
        if known is None and (layout.size > 3 and isinstance(layout, Sequence) or self.rng.random() < 0.5):
            if self.rng.random() < 0.8:
                known = True
            else:
                odd = self.rng.randrange(len(layout.parts()))
                return [self.values(part, index != odd) for index, (_, part) in enumerate(layout.parts())]
        if known is None:
            return [self.values(part, False if isinstance(part, Scalar) and self.rng.random() < 0.25 else None)
                    for _, part in layout.parts()]
        return [self.values(part, known) for _, part in layout.parts()]

    def new_local(self, layout):
        name, values = f"v{self.locals}", self.values(layout)
        self.locals += 1
        is_const = False
        if self.taste.often("by assignment", 0, 0.3, 0.8):
            paths = [path for path, part, _ in walk(name, layout) if isinstance(part, Scalar)]
            # Setting one lane reads the whole vector.
            cleared = " = {0}" if any(part in VECTORS for _, part, _ in walk(name, layout)) else ""
            self.lines += [f"{layout.name} {name}{cleared};",
                           " ".join(f"{path} = {value};" for path, value in zip(paths, flatten(values)))]
        else:
            is_const = self.rng.random() < 0.1
            self.lines.append(f"{layout.name} {'const ' * is_const}{name} = {braced(values)};")
        self.add(name, layout, not is_const)
        return name

    def object(self, layout, writable=False):
        """The path of an object of this type: one that is in reach, or else a part of a new one."""
        def fits(place):
            return place.layout == layout and place.addressable and (place.writable or not writable)

        place = self.find(fits) if self.rng.random() < (0.3 if self.is_main else 0.95) else None
        while not place:
            holders = [s for s in self.world.structs if any(p == layout and has for _, p, has in walk("", s))]
            root = self.new_local(self.rng.choice(holders) if holders and self.rng.random() < 0.3 else layout)
            place = self.find(lambda p: p.root == root and fits(p))
        return place.path

    def argument(self, layout, passing="value"):
        if isinstance(layout, Scalar) and passing == "value":
            return self.late(layout) if self.taste.often("late arguments", 0, 0.5, 0.9) else self.scalar(layout)
        if passing != "pointer" and isinstance(layout, Struct) and self.rng.random() < 0.12:
            return "&" * (passing != "value") + self.world.constant_object(layout)
        if passing == "value" and self.rng.random() < 0.3:
            return f"({layout.name}){braced(self.values(layout))}"
        return "&" * (passing != "value") + self.object(layout, passing == "pointer")

    def call(self, callee, depth=None, given=()):
        arguments = [*given, *(self.argument(p.layout, p.passing) for p in callee.parameters[len(given):])]
        if callee.recursive:
            arguments.insert(0, depth or self.rng.choice(["1", "2", "3", "OPAQUE(2u)", "next(1)"]))
        if callee.variable:
            layouts = callee.variable
            if callee.has_format:
                layouts = self.rng.choices(layouts, k=self.rng.randint(1, 8))
                arguments.append('"' + "".join(chr(97 + callee.variable.index(one)) for one in layouts) + '"')
            arguments += [f"({one.name}){self.scalar(one, self.rng.random() < 0.8)}" if isinstance(one, Scalar)
                          else self.argument(one) for one in layouts]
        self.world.called.add(callee.name)
        text = f"{callee.name}({', '.join(arguments)})"
        if callee.result == UNSIGNED:
            return f"{{ unsigned got = {text}; MIX(got); }}"
        if callee.result is None:
            return f"{text};"
        return f"{{ {callee.result.name} got = {text}; {self.checksum('got', callee.result, 3)} }}"

    def checksum(self, root, layout, most):
        scalars = [(path, part) for path, part, _ in walk(root, layout) if isinstance(part, Scalar)]
        chosen = self.rng.sample(scalars, min(most, len(scalars)))
        return " ".join(f"MIX({part.read(path)});" for path, part in chosen)

    def write_field(self):
        place = self.find(lambda p: p.writable and isinstance(p.layout, Scalar) and p.path != p.root)
        if not place:
            return None
        if place.layout == CELL and self.rng.random() < 0.5:
            return f"*{place.path} += {self.number()};"
        value = place.layout.computed(f"(h + {self.number()})")
        return f"{place.path} = {value if self.rng.random() < 0.7 else place.layout.constant(self.rng)};"

    def copy_whole(self):
        source = self.find(lambda p: p.layout.name and not isinstance(p.layout, Scalar))
        if not source:
            return None
        target = self.rng.random() < 0.3 and self.find(lambda p: p.writable and p.layout == source.layout)
        return f"{target.path if target else self.world.sink(source.layout)} = {source.path};"

    def hand_on_part(self):
        """Calls a small function that is written for one part of an object."""
        def fits(place):
            return place.layout.name and not isinstance(place.layout, Scalar)

        place = self.find(lambda p: fits(p) and p.path != p.root) or self.find(fits)
        if not place:
            return None
        return self.call(self.world.accessor(place.layout, place.writable), given=[f"&{place.path}"])

    def simple_statement(self):
        handed_on = not self.is_accessor and self.taste.often("accessors", 0, 0.5, 0.8) and self.hand_on_part()
        return handed_on or self.taste.pick(read=(5, lambda: f"MIX({self.number()});"), write=(2, self.write_field),
                                            copy=(4, self.copy_whole))

    def guarded(self, statement):
        if self.taste.often("guards", 0, 0.15, 0.4):
            return self.rng.choice([f"if ({self.condition()}) {statement}",
                                    f"for (unsigned i = {self.condition()}; i; --i) {statement}"])
        return statement

    def fill(self, callees, others):
        """Arguments may declare locals, so each statement is made before it is appended."""
        for callee in self.rng.sample([*callees, *[None] * others], len(callees) + others):
            statement = self.call(callee) if callee else self.simple_statement()
            self.lines.append(self.guarded(statement))

    def read_variable_arguments(self, function):
        def take(layout):
            return (f"{{ {layout.name} got = __builtin_va_arg(rest, {layout.name}); "
                    f"{self.checksum('got', layout, 3)} }}")

        last = "format" if function.has_format else function.parameters[-1].name
        self.lines += ["__builtin_va_list rest;", f"__builtin_va_start(rest, {last});"]
        if function.has_format:
            cases = [f"case '{chr(97 + index)}': {take(one)} break;" for index, one in enumerate(function.variable)]
            self.lines.append(block("for (; *format; ++format) switch (*format)", cases))
        else:
            self.lines += [take(layout) for layout in function.variable]
        self.lines.append("__builtin_va_end(rest);")


def braced(values):
    return "{" + ", ".join(map(braced, values)) + "}" if isinstance(values, list) else values


def flatten(values):
    return [one for part in values for one in flatten(part)] if isinstance(values, list) else [values]


class World:
    """The types, globals and functions of one program. A function calls only earlier ones, and itself."""

    def __init__(self, rng):
        self.rng, self.taste = rng, Taste(rng, rng.choice(THEMES))
        self.structs = random_structs(rng, self.taste)
        self.functions, self.called, self.globals, self.sinks = [], set(), [], {}
        self.definitions = []

    def sink(self, layout):
        if layout not in self.sinks:
            self.sinks[layout] = f"last{layout.name}"
            self.globals.append(f"{layout.name} {self.sinks[layout]} = {self.constants(layout)};")
        return self.sinks[layout]

    def constants(self, layout):
        return braced(Body(self).values(layout, True))

    def constant_object(self, layout):
        name = f"fixed{len(self.globals)}"
        self.globals.append(f"static const {layout.name} {name} = {self.constants(layout)};")
        return name

    def object_parameter(self):
        """Prefers an object that holds what an earlier function takes, so that parts of it are handed on."""
        wanted = [p.layout for f in self.functions[-1:] for p in f.parameters if not isinstance(p.layout, Scalar)]
        holders = [s for s in self.structs if any(part in wanted for path, part, _ in walk("", s) if path)]
        inner = [part for s in self.structs for path, part, has_address in walk("", s)
                 if path and part.name and has_address and (not isinstance(part, Scalar) or self.rng.random() < 0.03)]
        layout = self.rng.choice((self.rng.random() < 0.7 and (holders or wanted or inner)) or self.structs)
        return layout, self.taste.pick(by_value=(1, lambda: "value"), by_pointer=(4, lambda: "pointer"),
                                       by_const=(2, lambda: "const"))

    def signature(self):
        rng, taste = self.rng, self.taste
        is_variadic = taste.often("variadic", 0, 0, 0.2, 0.6)
        kinds = [self.object_parameter() for _ in range(rng.choice([0, 0, 1] if is_variadic else [1, 1, 1, 2]))]
        kinds += [(random_scalar(rng, taste), "value") for _ in range(rng.choice([0, 1, 1, 1, 1, 2, 2, 5]))]
        rng.shuffle(kinds)
        function = Function(f"f{len(self.functions)}", [], rng.choice([UNSIGNED] * 6 + [None, *self.structs[:2]]),
                            taste.often("recursive", 0, 0, 0.3))
        if is_variadic:
            function.has_format = rng.random() < 0.4
            small = sorted(self.structs, key=lambda struct: struct.size)
            # On i686, plain Clang misplaces a variable argument that is a vector of 8 bytes.
            pool = [UNSIGNED, DOUBLE, rng.choice([U64, TEXT, CELL, *VECTORS[1:]]), small[0], rng.choice(small)]
            weights = [rng.choice([1, 6]), rng.choice([1, 6]), 1, 4, 1]
            function.variable = (list(dict.fromkeys(pool)) if function.has_format
                                 else rng.choices(pool, weights, k=rng.randint(3, 9)))
            # The parameter before the dots must be of a type that is not promoted.
            kinds += [] if function.has_format else [(rng.choice([UNSIGNED, DOUBLE, U64]), "value")]
        for index, (layout, passing) in enumerate(kinds):
            mark = "MARK " if taste.often("marked", 0.6, 0.9, 1) else ""
            if (layout, passing) == (UNSIGNED, "value") and not is_variadic and taste.often("lists", 0, 0, 0.5):
                mark = value_list(rng, range(5))
            function.parameters.append(Parameter(f"p{index}", layout, passing, mark))
        return function

    def accessor(self, layout, may_write):
        parameters = [Parameter("p0", layout, "pointer" if may_write and self.rng.random() < 0.5 else "const", "MARK ")]
        parameters += [Parameter("p1", UNSIGNED, "value", "MARK ")] * (self.rng.random() < 0.7)
        function = Function(f"access{len(self.definitions)}", parameters, UNSIGNED)
        self.define(function, Body(self, is_accessor=True), [], self.rng.choice([1, 1, 2]))
        return function

    def add_function(self):
        function = self.signature()
        callees = [f for f in self.functions if self.rng.random() < (0.15 if f.name in self.called else 0.65)]
        self.define(function, Body(self), callees[-2:], self.rng.choice([1, 1, 2, 3]))
        self.functions.append(function)

    def define(self, function, body, callees, statements):
        rng = self.rng
        declared = [rng.choice(["MARK ", "MARK ", ""]) + "unsigned depth"] * function.recursive
        for name, layout, passing, mark in function.parameters:
            declared.append(f"{mark}{layout.name} {dict(value='', pointer='*', const='const *')[passing]}{name}")
            body.add(name if passing == "value" else f"(*{name})", layout, passing != "const")
        declared += ["MARK const char *format"] * function.has_format + ["..."] * bool(function.variable)
        body.lines.append(f"unsigned h = {rng.randint(0, 99)};")
        body.lines += [f"MIX({p.layout.read(p.name)});" for p in function.parameters
                       if isinstance(p.layout, Scalar) and p.passing == "value" and rng.random() < 0.7]
        if function.variable:
            body.read_variable_arguments(function)
        body.fill(callees, statements)
        if function.recursive:
            again = body.call(function, "depth - 1")
            body.lines.append(f"if (depth) {again}")
            self.called.remove(function.name)
        out = body.find(lambda p: p.writable and p.layout == UNSIGNED and p.root.startswith("(*"))
        if out and self.taste.often("results in fields", 0.3, 1):
            body.lines.append(f"{out.path} = h;")
        if function.result is None:
            body.lines.append("cells[0] += h;")
        elif function.result == UNSIGNED:
            body.lines.append("return h;")
        else:
            returned = body.argument(function.result)
            body.lines.append(f"cells[1] += h; return {returned};")
        specifiers = ("static " * self.taste.often("static", 0, 0.4, 0.9)
                      + "NOINLINE " * self.taste.often("noinline", 0.3, 0.8, 1))
        result = function.result.name if function.result else "void"
        self.definitions.append(block(f"{specifiers}{result} {function.name}({', '.join(declared)})", body.lines))

    def main(self):
        rng, body = self.rng, Body(self, is_main=True)
        body.lines.append("unsigned h = OPAQUE(1u);")
        body.new_local(rng.choice(self.structs))
        roots = [f for f in self.functions if f.name not in self.called]
        body.fill(roots + rng.choices(self.functions, k=rng.randint(0, 2)), rng.randint(1, 3))
        for place in body.places:
            if place.path == place.root and self.taste.often("reads back", 0, 0.5, 1):
                body.lines.append(body.checksum(place.path, place.layout, 2))
        body.lines += [body.checksum(f"(*OPAQUE(&{name}))", layout, 3) for layout, name in self.sinks.items()]
        body.lines.append("report(h);")
        return block("int main(void)", body.lines)


def write(rng, _has_cxx_library):
    world = World(rng)
    for _ in range(rng.choice([1, 2, 2, 3, 3, 4])):
        world.add_function()
    main = world.main()
    return one_file(rng, [TYPEDEFS, HELPERS, *(struct.definition() for struct in world.structs), *world.globals,
                          *world.definitions, REPORT, main])
