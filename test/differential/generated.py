"""Builds the program of one seed with and without the plugin, and compares what the two print."""
import functools
import os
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


class Case:
    """A program in a folder of its own, with a record of the commands that were run on it."""

    def __init__(self, args, program, folder):
        self.args, self.program, self.folder = args, program, folder
        self.clang = [f"clang-{args.llvm}", *([f"--target={args.target}"] if args.target else [])]
        self.commands, self.remarks = [], ""
        for source in program.sources:
            (folder / source.name).write_text(source.text)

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
        return self.step("to run", [*([emulator] if emulator else []), "./program"], SECONDS_TO_RUN).stdout

    def plain_output(self, *flags):
        try:
            return self.output(flags)
        except Failure as failure:
            raise Failure(f"without the plugin {failure}") from None

    def tailored_output(self):
        plugin = Path(self.args.plugin)
        passes = plugin.with_name(plugin.name.replace("calltailor-", "calltailor-passes-"))
        return self.output([f"-fplugin={plugin}", *self.program.options, "-fverify-intermediate-code",
                            "-Rpass=calltailor-specialize", "-fno-caret-diagnostics"],
                           [f"--load-pass-plugin={passes}"] if self.program.passes_at_link else [])

    def compare(self):
        # One file means the same at every level, and -O0 is the quickest to build.
        is_one_file = len(self.program.sources) == 1
        expected = self.plain_output("-O0", "-g0") if is_one_file else self.plain_output()
        try:
            if self.tailored_output() != expected:
                raise Failure("with another output")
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
    if "has a loop evaluated" in case.remarks:
        return "evaluated"
    return "copies" if "specialized:" in case.remarks else "no copies"
