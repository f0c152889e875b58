"""What the run-time compiler costs a program that keeps it, under the default settings."""
import os
import statistics
import subprocess
import time
from pathlib import Path

from jit import JIT
from measure import ROOT, Command, Tools, heading, row, usage_of


def output_of(command: Command, settings: str) -> list[str]:
    return subprocess.check_output(command, env=os.environ | {"CALLTAILOR_JIT": settings}, text=True).split()


def requests(tools: Tools) -> None:
    plain, marked, timed = (tools.scratch / name for name in ("plain", "marked", "timed"))
    build: Command = [*tools.cc, "-pthread", JIT / "server.c", *tools.runtime]
    usage_of([*build, "-o", plain])
    usage_of([*build, tools.load, "-o", marked])
    usage_of([*build, tools.load, "-DWAITS", "-Wl,--wrap=calltailor_jit_look_up,--wrap=calltailor_jit_poll",
              "-o", timed])
    heading("hot programs", "unmarked s", "`off` s", "default s", "longest wait ms, median / most")
    for title, word in (("8", "hot"), ("none", "")):
        ways: list[tuple[Path, str]] = [(plain, ""), (marked, "off"), (marked, ""), (timed, "")]
        rounds = [[output_of([program, *word.split()], settings) for program, settings in ways]
                  for _ in range(tools.rounds)]
        if len({checksum for results in rounds for checksum, _ in results}) != 1:
            raise SystemExit(f"the results differ: {rounds}")
        *totals, waits = ([float(seconds) for _, seconds in results] for results in zip(*rounds))
        row([title, *(min(times) for times in totals),
             f"{statistics.median(waits) * 1000:.2f} / {max(waits) * 1000:.2f}"])


def growth(tools: Tools) -> None:
    program = tools.scratch / "growth"
    usage_of([*tools.cxx, "-w", f"-I{ROOT}/headers", tools.load, JIT / "growth.cpp", *tools.runtime,
              "-o", program])
    size, mappings, with_holes, before, after = output_of([program], "eager")
    print(f"\n100,000 frozen objects of 32 bytes: {size} KiB and {mappings} mappings; {with_holes} with every other "
          f"released.\nA throw: {float(before):.2f} us with no copy, {float(after):.2f} us with 1,000.")


def start(tools: Tools) -> None:
    source, plain, marked = (tools.scratch / name for name in ("start.c", "plain", "marked"))
    source.write_text("#include <calltailor/jit.h>\n"
                      "int half(CALLTAILOR_JIT_SPECIALIZE int n) { return n / 2; }\n"
                      "int main(int count, char **arguments) { return half(count); }\n")
    usage_of([*tools.cc, source, "-o", plain])
    usage_of([*tools.cc, tools.load, source, *tools.runtime, "-o", marked])
    times: list[list[float]] = [[], []]
    for _ in range(50 * tools.rounds):
        for own, program in zip(times, (plain, marked)):
            begin = time.perf_counter()
            usage_of([program])
            own.append((time.perf_counter() - begin) * 1000)
    before, after = (statistics.median(own) for own in times)
    print(f"A program that compiles nothing runs in {before:.2f} ms unmarked, and {after:.2f} ms marked.")


def server(tools: Tools) -> None:
    requests(tools)
    growth(tools)
    start(tools)
