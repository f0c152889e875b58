"""Features that move control in ways other than a call and its return."""
from ..program import block, value_list
from .feature import Feature, Handler, Write

# Even the smallest frame overflows a trial's stack at this depth.
DEEP = "OPAQUE(100000u)"
TASK = """\
#include <coroutine>
struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_%s initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> handle;
};"""


class TailCalls(Feature):
    """The interpreter starts again in a tail call, and rings of functions call each other last."""

    def ring(self):
        s, rng = self.s, self.rng
        names = [s.name("ring") for _ in range(rng.choice([1, 2, 2, 3]))]
        for name, following in zip(names, names[1:] + names[:1]):
            def body():
                return [rng.choice([s.effect, s.plain_effect])(), f"MIX(side + {rng.randint(0, 99)});",
                        "if (!n) return h;",
                        f"return {following}(h, m, n - 1, {rng.choice(['side', '!side', '(side + 1) % 3', 'h & 1'])});"]
            mark = rng.choice(["LIST(0, 1) ", "LIST(0, 1) ", value_list(rng, range(3)), "MARK "])
            s.function(name, "unsigned", f"unsigned h, Machine *m, unsigned n, {mark}unsigned side", body)
        return f"h = {names[0]}(h, m, {{}}, {rng.choice(['0', '1', 'OPAQUE(0u)', 'OPAQUE(1u)'])});"

    def effect(self):
        return self.ring().format("h % 4") if self.s.depth < 2 else None

    def scene(self):
        call = self.ring()
        self.s.trials["deep-ring"] = [call.format(DEEP)]
        return call.format("OPAQUE(7u)")

    def handlers(self):
        s, rng = self.s, self.rng
        s.variable("const Code *volatile chosen")
        s.setup.append(f"chosen = {rng.choice(s.programs)};")
        codes = rng.sample([*s.programs, "chosen", "chosen"], rng.choice([0, 2, 3]))
        restarts = [Handler(f"if (turns{s.maybe(' && h % 3')}) {s.restart(code)}", 1) for code in codes]
        return [*restarts, Handler(s.mover(rng.choice([s.written_and_read, s.written_and_read, s.effect])))]

    def around_run(self, lines):
        s, callee = self.s, "run"
        if self.rng.random() < 0.25:
            code = {"data": "code", "machine": "m->code", "struct": "job.code"}[s.subject]
            callee = s.function("again", "unsigned", s.run_parameters(), lambda: [
                f"MIX({self.rng.randint(0, 99)});", "++turns;", s.restart(code)])
        return [*lines, f"if (turns) {s.restart('code', callee)}"]

    def finish(self):
        # A coroutine's frame keeps the address of the local machine, so the restart is no tail call. Plain Clang makes
        # it one only where it has removed a helper's unused parameter, which a mark keeps.
        if Coroutines in self.s.kinds:
            return
        for name in self.s.programs:
            self.s.trials[f"deep-{name}"] = [self.s.call(name, DEEP)]


class Setjmp(Feature):
    """An instruction fails, and jumps to the interpreter's start or to its caller. No changed local is read there."""

    def __init__(self, skeleton):
        super().__init__(skeleton)
        self.is_in_run, self.is_builtin = self.rng.random() < 0.75, self.rng.random() < 0.6
        if self.rng.random() < 0.5:
            skeleton.subject = "machine"
        skeleton.types.append("#include <setjmp.h>")

    def forms(self):
        """The buffer's declaration, and the names of the two functions."""
        # AddressSanitizer does not see the builtin leave frames, and Clang has no sound builtin for Arm.
        if self.is_builtin and self.s.sanitizer != "address" and (self.s.target or "i686").startswith("i686"):
            return "void *{}[5]", "__builtin_setjmp", "__builtin_longjmp"
        return "jmp_buf {}", "setjmp", "longjmp"

    def landing(self):
        """The buffer, the test that is true after a jump, and a function that may jump."""
        s, (declaration, set_jump, long_jump) = self.s, self.forms()
        buffer = s.name("landing")
        s.variable(declaration.format(buffer))
        s.variable(f"volatile unsigned {buffer}_sum")
        leave = s.function(s.name("leave"), "void", "unsigned h", lambda: [
            f"{buffer}_sum = h;", f"if (OPAQUE(h) % {self.rng.choice([2, 3, 1000])}) {long_jump}({buffer}, 1);"])
        return buffer, f"{set_jump}({buffer})", leave

    def write(self, place):
        _, test, leave = self.landing()
        name = self.s.function(self.s.name("attempt"), "void", f"{self.s.maybe('MARK ')}unsigned *cell", lambda: [
            f"if ({test}) {{ *cell += 2; return; }}", "*cell += 1;", f"{leave}(*cell);", "*cell = 9;"])
        return Write(f"{name}(&{place});")

    def handlers(self):
        self.buffer, self.test, leave = self.landing()
        return [Handler(f"{leave}(h);", 2), Handler("++m->acc;")]

    def around_run(self, lines):
        state = " + m->acc * 7 + m->mode + *m->pc * 99" * (self.s.subject == "machine")
        return [f"if ({self.test}) return {self.buffer}_sum{state};", *lines] if self.is_in_run else lines

    def around_scene(self, lines):
        return lines if self.is_in_run else [f"if ({self.test}) return {self.buffer}_sum;", *lines]


class ComputedGoto(Feature):
    def table(self, labels):
        """The table's definition, and the form of a jump through it."""
        if self.rng.random() < 0.7:
            return f"static void *const labels[] = {{{', '.join(f'&&{one}' for one in labels)}}};", "goto *labels[{}];"
        offsets = ", ".join(f"(int)((char *)&&{one} - (char *)&&{labels[0]})" for one in labels)
        return f"static const int labels[] = {{{offsets}}};", f"goto *((char *)&&{labels[0]} + labels[{{}}]);"

    def dispatch(self, handlers):
        table, jump = self.table([f"op{op}" for op in range(len(handlers) + 1)])
        jump = jump.format("*PC++")
        return [block("", [table, jump, *(f"op{op}: {{ {one.code} }} {jump}" for op, one in enumerate(handlers, 1)),
                           "op0: --PC;"])]

    def effect(self):
        s = self.s

        def body():
            table, jump = self.table(["first", "second", "last"])
            return [table, jump.format("k % 3"), f"first: {{ {s.effect()} }} {jump.format('1 + h % 2')}",
                    f"second: {{ {s.plain_effect()} }}", "last: return h + k;"]
        name = s.function(s.name("branch"), "unsigned", "unsigned h, Machine *m, MARK unsigned k", body)
        return f"h = {name}(h, m, {self.rng.choice(['0', '1', 'm->mode'])});"


class Coroutines(Feature):
    """A coroutine keeps a reference or a pointer, and writes through it whenever it is resumed."""

    @staticmethod
    def works(target, at_run_time):
        return not target

    def __init__(self, skeleton):
        super().__init__(skeleton)
        skeleton.is_cxx = skeleton.needs_cxx_library = True
        skeleton.types.append(TASK % self.rng.choice(["always", "never"]))
        if self.rng.random() < 0.3:
            skeleton.lto = ["-flto=thin"]

    def write(self, place):
        s, task = self.s, self.s.name("task")
        parameter, cell, argument = self.rng.choice([("&n", "n", place), ("*n", "*n", f"&{place}")])

        def body():
            # The frame has no room for over-aligned locals, so other features' statements go into a helper.
            work = s.helper(s.effect, may_inline=False) if self.rng.random() < 0.4 else ""
            return ["co_await std::suspend_always{};",
                    block("for (;;)", [work, f"{cell} += h % 3 + 1;", "co_await std::suspend_always{};"])]
        name = s.function(s.name("coroutine"), "Task", f"unsigned {parameter}, unsigned h, Machine *m", body,
                          may_inline=True)
        return Write(f"{task}.handle.resume(); " * self.rng.randint(2, 3), f"Task {task} = {name}({argument}, h, m);",
                     f"{task}.handle.destroy();")

    def effect(self):
        return self.s.written_and_read(self)
