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
# The last is the notice that a sanitized engine gets for compiling on a stack of its own.
EXPECTED_IN_LOG = re.compile("compiled in|is not frozen|has reached|ASan doesn't fully support makecontext")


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
        for source in program.sources:
            (folder / source.name).write_text(for_run_time(source.text) if args.at_run_time else source.text)

    def step(self, purpose, command, seconds):
        self.commands.append(shlex.join(command))
        try:
            result = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=seconds,
                                    cwd=self.folder)
        except subprocess.TimeoutExpired:
            raise Failure(f"{purpose} within {seconds} s") from None
        if result.returncode != 0:
            errors = [line for line in result.stderr.splitlines() if "remark" not in line]
            raise Failure("\n".join([f"{purpose} (status {result.returncode})", *errors[:12]]))
        return result

    def output(self, compile_flags=(), link_flags=()):
        emulator, target_flags = TARGETS.get(self.args.target, (None, []))
        objects = [source.name + ".o" for source in self.program.sources]
        for source, name in zip(self.program.sources, objects):
            command = [*self.clang, *target_flags, "-w", *source.flags, *compile_flags, "-c", source.name, "-o", name]
            self.remarks += self.step("to compile", command, SECONDS_TO_BUILD).stderr
        link = linker_command((*self.clang, *(["-static"] if emulator else []), os.devnull, *self.program.link_flags))
        at = link.index(os.devnull)
        self.step("to link", [*link[:at], *objects, *link[at + 1:], "--threads=1", *link_flags], SECONDS_TO_BUILD)
        launch = [emulator] if emulator else ["env", "CALLTAILOR_JIT=log"] if self.args.at_run_time else []
        result = self.step("to run", [*launch, "./program"], SECONDS_TO_RUN * (1 + 5 * self.args.at_run_time))
        self.log = result.stderr
        return result.stdout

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
            link_flags += [str(plugin.with_name("libcalltailor-rt.so")), f"-rpath={plugin.parent}"]
        return self.output([f"-fplugin={plugin}", *self.program.options, "-fverify-intermediate-code",
                            "-Rpass=calltailor-specialize", "-fno-caret-diagnostics"], link_flags)

    def compare(self):
        # One file means the same at every level, and -O0 is the quickest to build.
        is_one_file = len(self.program.sources) == 1
        expected = self.plain_output("-O0", "-g0") if is_one_file else self.plain_output()
        try:
            if self.tailored_output() != expected:
                raise Failure("with another output")
            for line in self.log.splitlines():
                if not EXPECTED_IN_LOG.search(line) or "bug" in line:
                    raise Failure(f"to compile at run time: {line}")
        except Failure:
            if is_one_file and self.plain_output() != expected:
                raise PlainClangDiffers from None
            raise


def describe(program):
    flags = [f"{source.name} {' '.join(source.flags)}" for source in program.sources]
    link = program.link_flags + ["with the passes"] * program.passes_at_link
    return "; ".join(filter(None, [*flags, link and f"link {' '.join(link)}", " ".join(program.options)]))


def generated_case(args, seed):
    """Returns the verdict: evaluated, copies, no copies, a fault of plain Clang, or a line that starts with FAILED."""
    # The cross toolchains have no C++ library.
    kind, program = generate(seed, args.kind, has_cxx_library=not args.target)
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
        return "copies" if "compiled in" in case.log else "no copies"
    if "has a loop evaluated" in case.remarks:
        return "evaluated"
    return "copies" if "specialized:" in case.remarks else "no copies"
