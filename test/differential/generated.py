"""Builds the program of one seed with and without the plugin, and compares what the two print."""
import functools
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from generators import generate

# For each target, its emulator and its flags. The x87 unit would round differently at each level.
TARGETS = {"aarch64-linux-gnu": ("qemu-aarch64", []), "arm-linux-gnueabihf": ("qemu-arm", []),
           "i686-linux-gnu": ("qemu-i386", ["-msse2", "-mfpmath=sse"])}
SECONDS_TO_BUILD, SECONDS_TO_RUN = 120, 20
# A sanitized plugin comes with a preloaded runtime, which reserves terabytes.
IS_SANITIZED = "san" in os.environ.get("LD_PRELOAD", "")
MEMORY_LIMIT = [] if IS_SANITIZED else ["prlimit", f"--as={2 << 30}", "--core=0"]
COMPILER_LIMIT = ",max-megabytes=1000000000" if IS_SANITIZED else ""
TRIAL_STACK = 1 << 20
SANITIZER_OPTIONS = ["ASAN_OPTIONS=allocator_may_return_null=1:detect_leaks=0:symbolize=0",
                     "MSAN_OPTIONS=allocator_may_return_null=1:symbolize=0", "UBSAN_OPTIONS=symbolize=0"]
# Whether AddressSanitizer says overflow or underflow depends on the layout of the frame.
OVERFLOW_REPORT = re.compile(r"AddressSanitizer: stack-buffer|runtime error: index -?\d+ out of bounds")
FREEZING = """\
#if __has_attribute(jit_specialize)
#ifdef __cplusplus
extern "C"
#endif
const void *calltailor_freeze(const void *, __SIZE_TYPE__);
#define FROZEN(x) ((const Code *)(x##_frozen ? x##_frozen : (x##_frozen = calltailor_freeze(x, sizeof x))))
#else
#define FROZEN(x) x
#endif
"""
# The general body hides a failed compile, so each line of the log must be one of these.
# The last comes from a preloaded sanitizer, in a program that asks for too much memory on purpose.
EXPECTED_IN_LOG = re.compile("compiled in|is not frozen|has reached|has run is gone"
                             + "|Sanitizer failed to allocate" * IS_SANITIZED)


class Failure(Exception):
    pass


class PlainClangDiffers(Exception):
    """Without the plugin the output depends on the level, so Clang itself or the generator is wrong."""


@functools.cache
def linker_command(driver):
    """The linker's command line, with os.devnull for the objects. Starting the driver costs more than the link."""
    shown = subprocess.run([*driver, "-###", "-fuse-ld=lld", "-o", "program"], capture_output=True, text=True)
    if shown.returncode != 0:
        raise Failure(f"to link: {shown.stderr}")
    return shlex.split(shown.stderr.splitlines()[-1])


def for_run_time(text):
    """Makes every mark one for run time, and every interpreted program frozen data."""
    text = text.replace("MARK __attribute__((always_specialize))", "MARK __attribute__((jit_specialize))")
    return FREEZING + re.sub(r"^static const Code (\w+)\[\] = .*", r"\g<0>\nstatic const void *\1_frozen;\n"
                             r"#define \1 FROZEN(\1)", text, flags=re.MULTILINE)


class Case:
    """A program in a folder of its own, with a record of the commands that were run on it."""

    def __init__(self, args, program, folder):
        self.args, self.program, self.folder = args, program, folder
        self.clang = [f"clang-{args.llvm}", *([f"--target={args.target}"] if args.target else [])]
        self.commands, self.remarks, self.log = [], "", ""
        self.seconds_to_run = SECONDS_TO_RUN * (1 + 5 * args.at_run_time)
        for source in program.sources:
            (folder / source.name).write_text(for_run_time(source.text) if args.at_run_time else source.text)

    def attempt(self, purpose, command, seconds):
        self.commands.append(shlex.join(command))
        try:
            return subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=seconds,
                                  cwd=self.folder)
        except subprocess.TimeoutExpired:
            raise Failure(f"{purpose} within {seconds} s") from None

    def step(self, purpose, command, seconds):
        result = self.attempt(purpose, command, seconds)
        if result.returncode != 0:
            errors = [line for line in result.stderr.splitlines() if "remark" not in line]
            raise Failure("\n".join([f"{purpose} (status {result.returncode})", *errors[:12]]))
        return result

    def output(self, compile_flags=(), link_flags=()):
        emulator, target_flags = TARGETS.get(self.args.target, (None, []))
        objects = [source.name + ".o" for source in self.program.sources]
        for source, name in zip(self.program.sources, objects):
            command = [*self.clang, *target_flags, "-w", *source.flags, *compile_flags, "-c", source.name, "-o", name]
            self.remarks += self.step("to compile", [*MEMORY_LIMIT, *command], SECONDS_TO_BUILD).stderr
        link = linker_command((*self.clang, *(["-static"] if emulator else []), os.devnull, *self.program.link_flags))
        at = link.index(os.devnull)
        self.step("to link", [*MEMORY_LIMIT, *link[:at], *objects, *link[at + 1:], "--threads=1", *link_flags],
                  SECONDS_TO_BUILD)
        result = self.step("to run", self.launch(), self.seconds_to_run)
        self.log = result.stderr if self.args.at_run_time else ""
        return result.stdout

    def launch(self, stack=None):
        if self.args.target:
            return [TARGETS[self.args.target][0], *(["-s", str(stack)] if stack else []), "./program"]
        limit = ["prlimit", f"--stack={stack}"] if stack else []
        if any(flag.startswith("-fsanitize") for flag in self.program.link_flags):
            return [*limit, "env", "-u", "LD_PRELOAD", *SANITIZER_OPTIONS, "./program"]
        return [*limit, *(["env", self.args.settings + COMPILER_LIMIT] if self.args.at_run_time else []), "./program"]

    def trial(self, name):
        """What the last build does in a trial, or None if that binds no other build.

        An overflow binds where a sanitizer reports it. A deep recursion binds where it fits into a small stack.
        """
        result = self.attempt(f"to run {name}", ["prlimit", "--core=0", *self.launch(TRIAL_STACK), name],
                              self.seconds_to_run)
        if name == "overflow":
            report = OVERFLOW_REPORT.search(result.stderr)
            return report and report[0]
        return result.stdout if result.returncode == 0 else None

    def plain_output(self, *flags):
        try:
            return self.output(flags)
        except Failure as failure:
            raise Failure(f"without the plugin {failure}") from None

    def tailored_output(self):
        plugin = Path(self.args.plugin)
        passes = plugin.with_name(plugin.name.replace("calltailor-", "calltailor-passes-"))
        link_flags = [f"--load-pass-plugin={passes}"] if self.program.passes_at_link else []
        if self.args.at_run_time:
            link_flags += self.args.runtime + ["--allow-shlib-undefined"] * IS_SANITIZED
        return self.output([f"-fplugin={plugin}", *self.program.options, *self.args.options,
                            "-fverify-intermediate-code", "-Rpass=calltailor-specialize",
                            "-Rpass-missed=calltailor-specialize", "-fno-caret-diagnostics"],
                           link_flags)

    def breaks_when_inlined(self, expected):
        """LLVM takes the end of one object for the start of the next, once it sees their comparison and the use."""
        try:
            return self.output(["-Dnoinline=always_inline"]) != expected
        except Failure as failure:
            return str(failure).startswith("to run")

    def compare(self):
        # One file means the same at every level, and -O0 is the quickest to build. Trials depend on the level.
        is_one_file = len(self.program.sources) == 1
        unoptimized = ("-O0", "-g0")
        first, second = ((), unoptimized) if self.program.trials or not is_one_file else (unoptimized, ())
        expected = self.plain_output(*first)
        trials = {name: outcome for name in self.program.trials if (outcome := self.trial(name))}
        try:
            if self.tailored_output() != expected:
                raise Failure("with another output")
            for line in self.log.splitlines():
                if not EXPECTED_IN_LOG.search(line) or "bug" in line:
                    raise Failure(f"to compile at run time: {line}")
            for name, outcome in trials.items():
                if (other := self.trial(name)) != outcome:
                    raise Failure(f"in the trial {name}, with {other!r} for {outcome!r}")
        except Failure:
            if (is_one_file or self.program.features) and self.plain_output(*second) != expected:
                raise PlainClangDiffers from None
            if "ComparedFields" in self.program.features and self.breaks_when_inlined(expected):
                raise PlainClangDiffers from None
            raise


def describe(program):
    flags = [f"{source.name} {' '.join(source.flags)}" for source in program.sources]
    link = program.link_flags + ["with the passes"] * program.passes_at_link
    return "; ".join(filter(None, [" + ".join(program.features), *flags, link and f"link {' '.join(link)}",
                                   " ".join(program.options)]))


def generated_case(args, seed):
    """Returns the verdict: evaluated, copies, no copies, a fault of plain Clang, or a line that starts with FAILED."""
    kind, program = generate(seed, args.kind, args.target, args.at_run_time)
    with tempfile.TemporaryDirectory() as scratch:
        case = Case(args, program, Path(scratch))
        try:
            case.compare()
        except PlainClangDiffers:
            return f"plain Clang differs by level (seed {seed})"
        except Failure as failure:
            if args.keep:
                (case.folder / "commands.sh").write_text("\n".join(case.commands) + "\n")
                shutil.copytree(scratch, Path(args.keep) / f"{kind}-{seed}", dirs_exist_ok=True,
                                ignore=shutil.ignore_patterns("*.o", "program"))
            return f"FAILED seed {seed}, {kind} [{describe(program)}]: {failure}"
    if args.at_run_time:
        return "copies" if re.search(args.compiled, case.log) else "no copies"
    if re.search("has a loop evaluated|is evaluated in part", case.remarks):
        return "evaluated"
    return "copies" if re.search("' specialized:|only copied", case.remarks) else "no copies"
