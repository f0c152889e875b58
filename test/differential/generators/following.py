"""One marked function above layers of unmarked helpers, which get its constant in scalars, objects and closures.

A helper calls only those that were written before it, so every program ends.
"""
from .program import OPTION, Taste, block, main_function, one_cxx_file, one_file

HEADER = """\
typedef unsigned Function(unsigned);
typedef struct { unsigned k, other; Function *function; unsigned *link; unsigned cells[4]; } Context;
typedef struct Closure { unsigned (*call)(const struct Closure *, unsigned); unsigned *captured, copied; } Closure;
static unsigned spare = 3, *shared = &spare;
static unsigned twice(unsigned x) { return x * 2 + 1; }
static unsigned flip(unsigned x) { return ~x >> 1; }
static unsigned bump(unsigned x) { return x + ++*shared; }
static Function *const functions[] = {twice, flip, bump};
static unsigned reads(const Closure *c, unsigned x) { return x / (*c->captured | 1) + c->copied; }
static unsigned writes(const Closure *c, unsigned x) { return x % (++*c->captured | 1) + c->copied; }
NOINLINE static unsigned each(const Closure *c, unsigned h) {
  for (unsigned i = 0, n = h % 3 + 1; i < n; ++i) MIX(c->call(c, h));
  return h;
}
NOINLINE static void disturb(unsigned x) { *OPAQUE(shared) += x & 3; }"""
CXX_HEADER = """\
template <class Body> NOINLINE static unsigned repeat(unsigned h, Body &&body) {
  for (unsigned i = 0, n = h % 3 + 1; i < n; ++i) MIX(body(h));
  return h;
}
struct Curve {
  virtual unsigned at(unsigned x) const = 0;
  virtual ~Curve() { ++spare; }
};
struct Line : Curve {
  unsigned slope;
  Line(unsigned slope) : slope(slope) {}
  unsigned at(unsigned x) const override { return x / (slope | 1); }
};
struct Drift : Curve {
  mutable unsigned by;
  Drift(unsigned by) : by(by) {}
  unsigned at(unsigned x) const override { return x % (++by | 1); }
};
struct Tie : Curve {
  unsigned &to;
  Tie(unsigned &to) : to(to) {}
  ~Tie() { to += 2; }
  unsigned at(unsigned x) const override { return x / (to | 1); }
};
NOINLINE static unsigned area(const Curve &curve, unsigned h) {
  for (unsigned i = 0, n = h % 3 + 1; i < n; ++i) MIX(curve.at(h));
  return h;
}"""
VALUES = ["k", "k", "k", "c->k", "c->k", "c->other", "*p", "*c->link", "c->cells[1]", "k + 1"]
CURVES = ["Line(k)", "Line(c->k)", "Drift(k)", "Tie(k)", "Tie(c->k)"]
PLACES = ["&c->k", "&c->other", "c->cells + 1", "&k", "p", "&spare"]


class Layers:
    """Every function has the checksum h, a scalar k, a context c, a pointer p and a function f."""

    def __init__(self, rng, is_cxx):
        self.rng, self.taste, self.is_cxx = rng, Taste(rng), is_cxx
        self.helpers = []

    def value(self):
        return self.rng.choice(VALUES)

    def use(self):
        return self.rng.choice([
            "MIX(h / ({} | 1));", "MIX(h % ({} | 4));", "for (unsigned i = 0; i < {} % 5; ++i) MIX(i);",
            "switch ({} % 4) {{ case 0: MIX(h >> 3); break; case 1: h ^= 99; break; case 3: MIX(k); }}",
            "h = f(h); MIX({});", "h = c->function(h); MIX({});"]).format(self.value())

    def change(self):
        change = self.rng.choice(["c->k += 1;", "c->other = {};", "*p = {} + 2;", "*c->link ^= 6;", "*shared += 1;",
                                  "disturb(h);", "c->cells[h % 4] = {};", "c->function = flip;",
                                  "__builtin_memset(c->cells, 1, h % 16);"]).format(self.value())
        return self.rng.choice(["", "", "if (h & 8) "]) + change + " " + self.use()

    def call(self, context="c"):
        if not self.helpers:
            return None
        index = max(self.rng.randrange(len(self.helpers)) for _ in range(2))
        function = self.rng.choice(["f", "f", "c->function", "twice", "functions[k % 3]"])
        place = self.rng.choice(PLACES).replace("c->", f"({context})->")
        return f"h = helper{index}(h, {self.value()}, {context}, {place}, {function});"

    def around_call(self, form, context="c"):
        call = self.call(context)
        return call and form.replace("CALL", call)

    def closure(self):
        place = self.rng.choice(["&own", "&own", *PLACES])
        body = self.rng.choice(["reads", "reads", "writes"])
        return (f"{{ unsigned own = {self.value()}; Closure closure = {{{body}, "
                f"{place}, {self.value()}}}; h = each(&closure, h); MIX(own); }}")

    def lambda_call(self):
        capture, change = self.rng.choice([("&", ""), ("=", ""), ("&", "++k;"), ("=", "++k;"), ("=", "++*p;")])
        inner = self.rng.random() < 0.3 and self.call() or self.use()
        mutable = "mutable " * bool(change or "&k" in inner)
        return f"h = repeat(h, [{capture}](unsigned h) {mutable}{{ {change} {inner} return h; }});"

    def statement(self):
        rng = self.rng
        compared = rng.choice([f"c->k == {rng.randint(0, 5)}", f"c->other == {rng.randint(0, 2)}",
                               "c->function == twice"])
        return self.taste.pick(
            use=(3, self.use), change=(2, self.change), call=(2, self.call), closure=(1.5, self.closure),
            loop=(1, lambda: self.around_call("for (unsigned n = h % 3; n; --n) CALL")),
            copy=(1.5, lambda: self.around_call(
                f"{{ Context own = *c; own.k = {self.value()}; CALL MIX(own.k); }}", "&own")),
            share=(1.5, lambda: self.around_call(
                f"{{ unsigned *old = shared; shared = {rng.choice(PLACES)}; CALL shared = old; }}")),
            compare=(2, lambda: self.around_call(
                f"if ({compared}) {{ {rng.choice([str, str, self.change])()} CALL }}")),
            lambdas=(3, lambda: self.lambda_call() if self.is_cxx else None),
            virtual=(3, lambda: f"h = area({rng.choice(CURVES)}, h);" if self.is_cxx else None))

    def body(self):
        lines = [self.use(), self.call() or self.use(), *(self.statement() for _ in range(self.rng.randint(1, 3)))]
        return self.rng.sample(lines, len(lines))

    def parts(self):
        rng = self.rng
        for index in range(rng.randint(2, 4)):
            head = (f"{rng.choice(['NOINLINE '] * 4 + [''])}{rng.choice(['static ', 'static ', ''])}unsigned "
                    f"helper{index}(unsigned h, unsigned k, Context *c, unsigned *p, Function *f)")
            self.helpers.append(block(head, [*self.body(), "return h;"]))
        marked = rng.choice(["k", "k", "k", "f", "c"])
        mark = {name: "MARK " * (name == marked) for name in "kfc"}
        start = ["unsigned cell = k, *p = &cell;"]
        if marked != "c" and rng.random() < 0.7:
            start += [f"Context context = {{k, {rng.choice(['2', 'h % 3'])}, f, p, {{1, k}}}};", "c = &context;",
                      f"c->link = {rng.choice(PLACES)};"]
        top = block(f"NOINLINE static unsigned top(unsigned h, {mark['k']}unsigned k, {mark['c']}Context *c, "
                    f"{mark['f']}Function *f)", [*start, *self.body(), "return h + k + c->k * 3 + c->other + cell;"])
        return [HEADER, CXX_HEADER * self.is_cxx, *self.helpers, top,
                main_function(self.top_call() for _ in range(rng.randint(2, 4)))]

    def top_call(self):
        rng = self.rng
        k, function = rng.randint(0, 5), rng.choice(["twice", "flip", "bump"])
        context, test = rng.choice([("&local", "1"), ("&local", "1"), ("OPAQUE(&local)", f"c->k == {k}")])
        return block("for (unsigned i = 0; i < OPAQUE(4u); ++i)", [
            f"Context local = {{{k}, {rng.choice(['1', 'i'])}, {function}, &spare, {{4, 5}}}}, *c = {context};",
            rng.choice(["", "", "c->link = &c->k;", "shared = &c->k;"]),
            f"if ({test}) h = top(h, {rng.randint(0, 7)}, c, {function});",
            "shared = &spare;", "MIX(local.k + spare);"])


def write(rng, has_cxx_library):
    is_cxx = rng.random() < 0.3 and has_cxx_library
    program = (one_cxx_file if is_cxx else one_file)(rng, Layers(rng, is_cxx).parts())
    if rng.random() < 0.2:
        program.options.append(OPTION + rng.choice(["follow=off", f"max-clones={rng.randint(1, 3)}"]))
    return program
