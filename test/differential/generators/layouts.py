"""Random C types, and the ways to name, read and compute their parts."""
from dataclasses import dataclass

from .program import block

TYPEDEFS = """\
typedef unsigned long long u64;
typedef unsigned *Cell;
typedef const char *Text;
typedef unsigned (*Hook)(unsigned);
typedef float Float2 __attribute__((vector_size(8)));
typedef float Float4 __attribute__((vector_size(16)));
typedef unsigned Word4 __attribute__((vector_size(16)));
typedef double Double2 __attribute__((vector_size(16)));
static unsigned cells[4] = {11, 22, 33, 44};
static unsigned flip(unsigned x) { return ~x; }
static unsigned triple(unsigned x) { return 3 * x; }"""


@dataclass(frozen=True)
class Scalar:
    """Floats only ever hold small multiples of a quarter, so every conversion is exact."""
    name: str
    family: str
    size = 1

    def parts(self):
        return []

    def constant(self, rng):
        if self.family == "pointer":
            return rng.choice({"Cell": [f"&cells[{index}]" for index in range(4)],
                               "Text": ['"a"', '"bc"', '"defg"', '""'], "Hook": ["&flip", "&triple"]}[self.name])
        if self.family == "float":
            return f"({self.name}){rng.randint(-40, 400) / 4}"
        number = rng.choice([rng.randint(0, 4), rng.randint(0, 255), rng.getrandbits(64 if self.name == "u64" else 32)])
        return f"{number % 2**32}u" if self.name == "unsigned" else f"({self.name}){number}ull"

    def read(self, value):
        """An unsigned that depends on all of the value, and on no address."""
        return {"unsigned": value, "u64": f"(unsigned)({value} % 4294967291u)", "Cell": f"*{value}",
                "Text": f"(unsigned)(({value})[0])", "Hook": f"({value})(7)"}.get(
            self.name, f"(unsigned)(int)({value} * 4)" if self.family == "float" else f"(unsigned){value}")

    def computed(self, number):
        """A value of this type that depends on an unsigned."""
        return {"unsigned": number, "Cell": f"&cells[{number} % 4]", "Text": f'&"wxyz"[{number} % 4]',
                "Hook": f"({number} & 1 ? flip : triple)"}.get(
            self.name, f"({self.name})({number} % 512)" if self.family == "float" else f"({self.name}){number}")


@dataclass(frozen=True)
class Sequence:
    """An array, or a vector if it has a name."""
    element: object
    count: int
    name: str = ""

    @property
    def size(self):
        return self.count * self.element.size

    def parts(self):
        return [(f"[{index}]", self.element) for index in range(self.count)]


@dataclass(frozen=True)
class Struct:
    name: str
    fields: tuple
    alignments: tuple

    @property
    def size(self):
        return sum(field.size for field in self.fields)

    def parts(self):
        return [(f".f{index}", field) for index, field in enumerate(self.fields)]

    def definition(self):
        lines = []
        for index, (field, alignment) in enumerate(zip(self.fields, self.alignments)):
            declared = f"{field.name} f{index};" if field.name else f"{field.element.name} f{index}[{field.count}];"
            natural = field.name or field.element.name
            lines.append(f"_Alignas({alignment}) _Alignas({natural}) {declared}" if alignment else declared)
        return block("typedef struct", lines) + f" {self.name};"


UNSIGNED, U64 = Scalar("unsigned", "integer"), Scalar("u64", "integer")
FLOAT, DOUBLE = Scalar("float", "float"), Scalar("double", "float")
CELL, TEXT, HOOK = (Scalar(name, "pointer") for name in ("Cell", "Text", "Hook"))
NARROW = [Scalar(name, "integer") for name in ("unsigned char", "signed char", "unsigned short", "_Bool")]
VECTORS = [Sequence(FLOAT, 2, "Float2"), Sequence(FLOAT, 4, "Float4"), Sequence(UNSIGNED, 4, "Word4"),
           Sequence(DOUBLE, 2, "Double2")]


def walk(path, layout):
    """Yields the path, the type and whether it has an address, for the object and everything in it."""
    yield path, layout, True
    for step, part in layout.parts():
        if layout in VECTORS:
            yield path + step, part, False
        else:
            yield from walk(path + step, part)


def random_scalar(rng, taste):
    return taste.pick(word=(8, lambda: UNSIGNED), wide=(1, lambda: U64), narrow=(1, lambda: rng.choice(NARROW)),
                      real=(2, lambda: rng.choice([FLOAT, DOUBLE])),
                      address=(1, lambda: rng.choice([CELL, CELL, TEXT, HOOK])))


def random_structs(rng, taste):
    """Each struct may hold earlier ones. Sizes count scalars."""
    structs = []

    def nested():
        fitting = [struct for struct in structs if struct.size <= 16]
        return rng.choice(fitting) if fitting else None

    def array():
        element = (rng.random() < 0.25 and nested()) or random_element()
        return Sequence(element, max(1, rng.choice([2, 3, 4, 8, 12, 16]) // element.size))

    def random_element():
        return rng.choice(VECTORS) if rng.random() < 0.15 else random_scalar(rng, taste)

    for index in range(rng.randint(2, 4)):
        fields = []
        for _ in range(rng.choice([1, 2, 2, 2, 3, 4])):
            if sum(field.size for field in fields) <= 16:
                fields.append((taste.often("nesting", 0.1, 0.3, 0.6) and nested()) or taste.pick(
                    scalar=(5, lambda: random_scalar(rng, taste)), array=(2, array),
                    vector=(1, lambda: rng.choice(VECTORS))))
        alignments = [rng.choice([8, 16, 16, 32, 64]) if taste.often("aligned", 0, 0.2, 0.6) else 0 for _ in fields]
        structs.append(Struct(f"S{index}", tuple(fields), tuple(alignments)))
    return structs
