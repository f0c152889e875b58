#!/usr/bin/env python3
"""Build programs with the plugin, and compare their output with plain Clang's.

  differential.py csmith --plugin LIB [--first SEED] [--count N]
  differential.py real --plugin LIB [--only NAME,...]
  differential.py torture --plugin LIB --tests DIR [--first NUMBER] [--count N] [--only NAME,...] [--at-run-time]
  differential.py generated --plugin LIB [--first SEED] [--count N] [--kind K] [--keep DIR]
                            [--target TRIPLE | --at-run-time [--moving | --paths]]

In csmith's programs, the real ones and GCC's torture tests, every parameter is marked. The generated ones have marks of
their own, and what csmith does not write: see generators/.
"""
import argparse
import itertools
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from generated import TARGETS, generated_case
from generators import KINDS
from torture import torture_case, torture_tests

HERE = Path(__file__).resolve().parent
GTEST = Path("/usr/src/googletest/googletest")
GTEST_SOURCES = ["googletest-filepath-test.cc", "googletest-message-test.cc", "googletest-test-part-test.cc",
                 "gtest_pred_impl_unittest.cc", "googletest-options-test.cc", "googletest-printers-test.cc"]
CSMITH = ["--max-funcs", "5", "--max-block-depth", "3", "--max-block-size", "3", "--max-expr-complexity", "6",
          "--max-array-len-per-dim", "4", "--no-packed-struct", "--no-unions"]
CSMITH_FLAGS = ["-I/usr/include/csmith", "-Wno-narrowing", "-nostdinc++"]
INTERNALIZE = "-fplugin-arg-calltailor-internalize=all"
ELIMINATE = "-fplugin-arg-calltailor-eliminate-calls=on"
CHECK = "-fplugin-arg-calltailor-check"
SETUPS = [[level, *extra] for extra, level in
          itertools.product([[], [INTERNALIZE], [ELIMINATE], [INTERNALIZE, ELIMINATE]], ["-O0", "-O1", "-O2", "-O3"])]


def run(command, timeout, cwd=None):
    return subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=timeout, cwd=cwd)


def outcome_of(program, timeout):
    result = run([program], timeout, cwd=program.parent)
    return result.returncode, re.sub(r" \(\d+ ms( total)?\)", "", result.stdout)


def compare(args, name, inputs, setup, patience):
    """Returns the verdict: copies, no copies, skipped, or a line that starts with FAILED."""
    marked = [f"-fplugin={args.plugin}", f"-fplugin-arg-calltailor-marks={HERE / 'everything.marks'}", "-g",
              "-fverify-intermediate-code", "-Rpass=calltailor-specialize", "-fno-caret-diagnostics", *setup,
              *args.options]
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch) / "program"
        command = [f"clang-{args.llvm}", "-w", "-fuse-ld=gold", *inputs, "-o", program]
        built = run([*command, "-O0"], None)
        if built.returncode != 0:
            return "skipped"
        try:
            expected = outcome_of(program, patience)
        except subprocess.TimeoutExpired:
            return "skipped"
        try:
            built = run([*command, *marked], 120 * patience)
            if built.returncode != 0:
                errors = [line for line in built.stderr.splitlines() if "remark" not in line]
                return f"FAILED to build {name} {setup}: " + "\n".join(errors[:20])
            if outcome_of(program, 10 * patience) != expected:
                return f"FAILED with another output: {name} {setup}"
        except subprocess.TimeoutExpired:
            return f"FAILED to end: {name} {setup}"
    return "copies" if "remark:" in built.stderr else "no copies"


def csmith_case(args, seed):
    setup = SETUPS[seed % len(SETUPS)]
    as_cxx = INTERNALIZE in setup  # Only C++ has functions that the linker may choose among.
    with tempfile.TemporaryDirectory() as scratch:
        source = run(["csmith", "--seed", str(seed), *CSMITH, *(["--lang-cpp"] if as_cxx else [])], 60, scratch).stdout
        # The inliner would otherwise leave few calls and copies to go wrong.
        specifiers = ("inline" if as_cxx else "static") + (" __attribute__((noinline))" if seed // 16 % 2 else "")
        path = Path(scratch) / ("case.cpp" if as_cxx else "case.c")
        source = re.sub(r"\bNULL\b", "nullptr", source) if as_cxx else source
        path.write_text(re.sub(r"^static (?=[^=\n]* func_\d+\()", specifiers + " ", source, flags=re.MULTILINE))
        return compare(args, f"seed {seed}", [*CSMITH_FLAGS, path], setup, 0.5)


def real_programs():
    programs = {path.stem: [path, "-lm", *(["--driver-mode=g++", "-std=c++20"] if path.suffix == ".cpp" else [])]
                for path in sorted((HERE / "programs").iterdir())}
    programs["googletest"] = ["--driver-mode=g++", f"-I{GTEST}", f"-I{GTEST}/include", GTEST / "src/gtest-all.cc",
                              GTEST / "src/gtest_main.cc", *(GTEST / "test" / name for name in GTEST_SOURCES)]
    return programs


def use_run_time(args, scratch):
    """Sets the linker's flags, the library's settings, and how its log shows a copy."""
    plugin = Path(args.plugin)
    args.runtime = [str(plugin.with_name("libcalltailor-rt.so")), f"-rpath={plugin.parent}"]
    args.settings, args.compiled = "CALLTAILOR_JIT=log,eager", "compiled in"
    if args.moving:
        wrapper = scratch / "move-at-once.o"
        subprocess.run([f"clang-{args.llvm}", "-c", "-fPIC", HERE.parent / "support/move-at-once.c", "-o", wrapper],
                       check=True)
        args.runtime += [str(wrapper), "--wrap=calltailor_jit_poll", "--wrap=calltailor_jit_enter"]
        args.settings, args.compiled = "CALLTAILOR_JIT=log,hot=1", "a running call .* compiled in"
    if args.paths:
        args.settings, args.compiled = "CALLTAILOR_JIT=log,hot=8", "the paths that it has run compiled in"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suite", choices=["csmith", "real", "torture", "generated"])
    parser.add_argument("--plugin", required=True, type=os.path.abspath)
    parser.add_argument("--llvm", default="22")
    parser.add_argument("--first", type=int, default=1)
    parser.add_argument("--count", type=int, help="16 by default, or all torture tests")
    parser.add_argument("--only")
    parser.add_argument("--tests", metavar="DIR", type=Path, help="the folder gcc.c-torture/execute")
    parser.add_argument("--check", dest="options", action="append_const", const=CHECK, default=[],
                        help=f"build with {CHECK}")
    parser.add_argument("--kind", choices=KINDS, help="generate only this kind of program")
    parser.add_argument("--target", choices=TARGETS, help="cross-compile generated programs, and run them under qemu")
    parser.add_argument("--at-run-time", action="store_true",
                        help="mark generated programs or torture tests with jit_specialize")
    parser.add_argument("--moving", action="store_true",
                        help="with --at-run-time, move each call that has a loop into a copy while it runs")
    parser.add_argument("--paths", action="store_true",
                        help="with --at-run-time and --kind guests, compile the paths that have run")
    parser.add_argument("--keep", metavar="DIR", help="save the sources and commands of generated programs that fail")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()
    if args.kind == "guests" and not args.at_run_time:
        parser.error("the kind guests needs --at-run-time")
    scratch = tempfile.TemporaryDirectory()
    use_run_time(args, Path(scratch.name))
    if args.suite == "torture":
        if not args.tests:
            parser.error("the suite torture needs --tests")
        cases = [lambda path=path: torture_case(args, path) for path in torture_tests(args)]
    elif args.suite != "real":
        case_of = csmith_case if args.suite == "csmith" else generated_case
        seeds = range(args.first, args.first + (16 if args.count is None else args.count))
        cases = [lambda seed=seed: case_of(args, seed) for seed in seeds]
    else:
        programs = real_programs()
        cases = [lambda name=name, setup=setup: compare(args, name, programs[name], setup, 20)
                 for name in (args.only.split(",") if args.only else programs)
                 for setup in (["-O0"], ["-O2", INTERNALIZE])]
    verdicts = Counter()
    with ThreadPoolExecutor(args.jobs) as pool:
        for verdict in pool.map(lambda case: case(), cases):
            if verdict.startswith(("FAILED", "plain Clang")):
                print(verdict, flush=True)
            verdicts["failed" if verdict.startswith("FAILED") else verdict] += 1
    copies = verdicts["copies"] + verdicts["evaluated"]
    summary = f"{copies + verdicts['no copies']} equal, {copies} of them with copies"
    if args.at_run_time:
        summary += " that were compiled at run time"
    elif args.suite == "generated":
        summary += f" and {verdicts['evaluated']} with a loop evaluated"
    summary += f"; {verdicts['failed']} failed"
    if args.suite != "generated":
        summary += f"; {verdicts['skipped']} skipped because plain Clang gave no result"
    print(summary)
    sys.exit(1 if verdicts["failed"] or not copies or (args.suite == "real" and verdicts["skipped"]) else 0)


if __name__ == "__main__":
    main()
