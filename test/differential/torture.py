"""Builds a test of GCC's gcc.c-torture/execute with every parameter marked. Such a test checks its own results."""
import re
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

HERE = Path(__file__).resolve().parent
LEVELS = ["-O2", "-O0", "-O2", "-O1", "-O3", "-Os"]
# The tests are written in the C of their time. -w does not silence what Clang makes an error by default.
DIALECT = ["-std=gnu17", "-w", "-Wno-implicit-int", "-Wno-implicit-function-declaration", "-Wno-int-conversion",
           "-Wno-incompatible-pointer-types", "-Wno-incompatible-function-pointer-types", "-Wno-return-type"]
# Of the flags that a test asks for on all targets, those that change its meaning.
REQUEST = re.compile(r'dg-(?:additional-)?options\s+(?:\{\s*)?"([^"]*)"\s*\}')
MEANING = re.compile(r"-std=\S+|-fwrapv|-fno-strict-\S+|-fgnu89-inline|-fno-builtin\S*|-f(no-)?common|-fsigned-char")
# The first two tell that they run a copy, by __builtin_constant_p and by their return address. The other two print
# addresses and memory that is not initialized.
LEFT_OUT = {"bcp-1", "pr17377", "return-addr", "941014-2"}
SECONDS_TO_BUILD, SECONDS_TO_RUN = 120, 5


class Failure(Exception):
    pass


def torture_tests(args):
    """The tests are numbered from 1, in the order of their names."""
    tests = {path.stem: path for path in sorted(args.tests.resolve().glob("*.c")) if path.stem not in LEFT_OUT}
    names = args.only.split(",") if args.only else list(tests)[max(args.first, 1) - 1:][:args.count]
    if not tests or not tests.keys() >= set(names):
        sys.exit(f"{args.tests} has no test {', '.join(name for name in names if name not in tests)}".rstrip())
    return [tests[name] for name in names]


def step(purpose, command, seconds, folder):
    try:
        result = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=seconds, cwd=folder,
                                stdin=subprocess.DEVNULL)
    except subprocess.TimeoutExpired:
        raise Failure(f"{purpose} within {seconds} s") from None
    if result.returncode != 0:
        errors = [line for line in result.stderr.splitlines() if "remark" not in line]
        raise Failure("\n".join([f"{purpose} (status {result.returncode})", *errors[:12]]))
    return result


def torture_case(args, path):
    """Returns the verdict: copies, no copies, skipped, or a line that starts with FAILED. The name picks the level."""
    requested = " ".join(REQUEST.findall(path.read_text(errors="replace"))).split()
    flags = [LEVELS[zlib.crc32(path.stem.encode()) % len(LEVELS)], *filter(MEANING.fullmatch, requested)]
    build = [f"clang-{args.llvm}", *DIALECT, *flags, "-fuse-ld=lld", path, "-lm", "-o", "program"]
    plugin = Path(args.plugin)
    marks = HERE / ("everything-at-run-time.marks" if args.at_run_time else "everything.marks")
    marked = [f"-fplugin={plugin}", f"-fplugin-arg-calltailor-marks={marks}", *args.options,
              "-fverify-intermediate-code", "-Rpass=calltailor-specialize", "-fno-caret-diagnostics"]
    launch = ["prlimit", "--core=0", "env", *[args.settings] * args.at_run_time, "./program"]
    if args.at_run_time:
        marked += [f"-Wl,{flag}" for flag in args.runtime]
    with tempfile.TemporaryDirectory() as scratch:
        try:
            step("to build", build, SECONDS_TO_BUILD, scratch)
            expected = step("to run", launch, SECONDS_TO_RUN, scratch).stdout
        except Failure:
            return "skipped"
        try:
            remarks = step("to build", [*build, *marked], SECONDS_TO_BUILD, scratch).stderr
            result = step("to run", launch, SECONDS_TO_RUN * (24 if args.at_run_time else 4), scratch)
            if result.stdout != expected:
                raise Failure("with another output")
            # The general body hides a failed compile.
            if bug := re.search(r"^calltailor:.*(a bug in calltailor|the compiler has).*", result.stderr, re.MULTILINE):
                raise Failure(f"to compile at run time: {bug[0]}")
        except Failure as failure:
            return f"FAILED {path.stem} [{' '.join(flags)}]: {failure}"
    has_copies = re.search(args.compiled, result.stderr) if args.at_run_time else "remark:" in remarks
    return "copies" if has_copies else "no copies"
