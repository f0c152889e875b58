"""Specializing at run time: what a copy gains, and what finding and compiling it cost."""
import os
import random
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from measure import HERE, ROOT, Command, Tools, heading, race, row, usage_of
from real import debian_source, instructions_of_work, programs

JIT = HERE / "jit"
# The calls of the marked function in one `work`, for each copy. Lua's VM is entered once and loops.
CALLS = {"bpf": 20 * 1024, "lua-match": 1000, "lua-vm": 1, "kissfft": 105}


def compile_times(tools: Tools, program: Path) -> list[float]:
    """In seconds, in the order of the compiles. Loading the engine is not included."""
    logs = (subprocess.run([program], env=os.environ | {"CALLTAILOR_JIT": "log,eager"}, capture_output=True,
                           text=True, check=True).stderr for _ in range(tools.rounds))
    runs = [[float(time) / 1000 for time in re.findall(r"compiled in ([\d.]+) ms", log)] for log in logs]
    return [min(times) for times in zip(*runs)]


def bytecode(length: int, calls: int) -> Command:
    rng = random.Random(1)
    steps = (f"{{{rng.choice([1, 1, 2, 2, 3, 3, 4])},{rng.randrange(8)},{rng.randrange(8)},"
             f"{min(length, at + rng.randint(1, 6))}}}" for at in range(length))
    return [f"-DBYTECODE={','.join(steps)}", f"-DRUNS={calls}"]


def cases(tools: Tools) -> Iterator[tuple[str, Path, Command, int]]:
    for driver, rest in programs(tools.scratch):
        if driver.stem == "bpf":
            rest = [*rest, "-include", JIT / "bpf-as-call.h"]
        if driver.stem in CALLS:
            yield driver.stem, driver, rest, CALLS[driver.stem]
    yield "kissfft", JIT / "kissfft.c", [f"-I{debian_source('kissfft')}", "-lm"], CALLS["kissfft"]
    for length in (50, 500, 5000):
        yield f"{length} steps", JIT / "bytecode.c", bytecode(length, 1000000 // length), 1000000 // length


def gains(tools: Tools) -> None:
    print("\nGains over clang -O2: times fewer instructions / times less time.")
    heading("program", "at compile time", "at run time", "compile ms, of each copy", "calls until it has paid")
    for name, driver, rest, calls in cases(tools):
        plain: Command = [*tools.cc, "-w", driver, *rest]
        marks = JIT / f"{driver.stem}.marks"
        marked: Command = [*plain, tools.load, f"-fplugin-arg-calltailor-marks={marks}", *tools.runtime]
        builds = {"plain": plain, "early": marked, "late": [*marked, "-DAT_RUN_TIME"]}
        if name == "kissfft":  # Its plans are computed, so they cannot be constants.
            del builds["early"]
        results = race(tools, builds)
        counts = {name: instructions_of_work(result.program) for name, result in results.items()}
        shown = {name: f"{counts['plain'] / counts[name]:.2f} / {results['plain'].seconds / result.seconds:.2f}"
                 for name, result in results.items()}
        times = compile_times(tools, results["late"].program)
        saved = (results["plain"].seconds - results["late"].seconds) / calls
        row([name, shown.get("early", "-"), shown["late"], ", ".join(f"{time * 1000:.0f}" for time in times),
             f"{sum(times) / saved:,.0f}" if saved > 0 else "never"])
        if name == "bpf":
            source = debian_source("libpcap") / "bpf_filter.c"
            whole = min(usage_of([*tools.cc, "-w", *rest, "-c", source, "-o", os.devnull]).cpu_seconds
                        for _ in range(tools.rounds))
    print(f"\nclang -O2 takes {whole * 1000:.0f} ms for bpf_filter.c.")


def look_ups(tools: Tools) -> None:
    heading("call", "instructions more than a direct one")
    calls = {"a number": ("number(which)", "eager"), "two numbers": ("numbers(which, which)", "eager"),
             "a frozen pointer": ("pointer(texts[which])", "eager"),
             "a miss: a cold number": ("number(opaque(call))", ""),
             "a miss: a cold frozen pointer": ("pointer(texts[which])", ""),
             "a miss: a pointer that is not frozen": ("pointer((char *)&which)", "")}
    program = tools.scratch / "look-up"
    for name, (call, settings) in calls.items():
        counts = []
        for flags in (tools.cc, [*tools.cc, tools.load]):
            usage_of([*flags, f"-DCALL={call}", JIT / "look-up.c", *tools.runtime, "-o", program])
            with patch.dict(os.environ, CALLTAILOR_JIT=settings):
                counts.append(instructions_of_work(program))
        row([name, f"{(counts[1] - counts[0]) / 100000:.0f}"])


def memory(tools: Tools) -> None:
    program = tools.scratch / "rounds"
    usage_of([*tools.cc, tools.load, JIT / "rounds.c", *tools.runtime, "-o", program])
    sizes = subprocess.check_output([program], text=True).split()
    print(f"\nFreeze, call and release: {sizes[0]} KiB resident after 1,000 rounds, and {sizes[-1]} after 10,000.")


def jit(tools: Tools) -> None:
    subprocess.run([ROOT / "scripts/install-packages", "benchmark", tools.llvm], check=True)
    with patch.dict(os.environ, CALLTAILOR_JIT="eager"):
        gains(tools)
        look_ups(tools)
        memory(tools)
