"""What the benchmarks share: building, timing in turns, and printing tables."""
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
Command = Sequence[str | Path]


@dataclass(frozen=True)
class Tools:
    plugin: Path
    llvm: str
    rounds: int
    scratch: Path

    @property
    def cc(self) -> list[str]:
        return [f"clang-{self.llvm}", "-O2", f"-I{ROOT}/headers"]

    @property
    def cxx(self) -> list[str]:
        return [f"clang++-{self.llvm}", "-O2", "-std=c++20"]

    @property
    def load(self) -> str:
        return f"-fplugin={self.plugin}"

    @property
    def passes(self) -> Path:
        return self.plugin.with_name(f"calltailor-passes-{self.llvm}.so")

    @property
    def runtime(self) -> list[str]:
        return [f"-L{self.plugin.parent}", f"-Wl,-rpath,{self.plugin.parent}", "-lcalltailor-rt"]


@dataclass(frozen=True)
class Usage:
    cpu_seconds: float
    peak_mib: float


@dataclass
class Result:
    program: Path
    build: Usage
    text_bytes: int
    seconds: float = float("inf")


def usage_of(command: Command) -> Usage:
    """Runs a command that must succeed."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return Usage(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)


def instructions_of(command: Command) -> int:
    with tempfile.NamedTemporaryFile() as profile:
        log = subprocess.run(["valgrind", "--tool=cachegrind", "--cache-sim=no",
                              f"--cachegrind-out-file={profile.name}", *command],
                             capture_output=True, text=True, check=True).stderr
    return int(re.findall(r"I +refs: +([\d,]+)", log)[0].replace(",", ""))


def text_bytes(program: Path) -> int:
    sections = subprocess.check_output(["size", "-A", program], text=True)
    return sum(int(size) for size in re.findall(r"^\.text\S*\s+(\d+)", sections, re.MULTILINE))


def race(tools: Tools, builds: dict[str, Command]) -> dict[str, Result]:
    """Builds programs that print a checksum and their time, and runs them in turns, so that noise hits all alike."""
    programs = {name: tools.scratch / f"program{index}" for index, name in enumerate(builds)}
    results = {name: Result(programs[name], usage_of([*command, "-o", programs[name]]), text_bytes(programs[name]))
               for name, command in builds.items()}
    checksums = {}
    for _ in range(tools.rounds):
        for name, result in results.items():
            checksums[name], seconds = subprocess.check_output([programs[name]], text=True).split()
            result.seconds = min(result.seconds, float(seconds))
    if len(set(checksums.values())) != 1:
        sys.exit(f"the results differ: {checksums}")
    return results


def row(cells: Iterable[object]) -> None:
    print("|", " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def heading(*titles: str) -> None:
    print()
    row(titles)
    print("|---" * len(titles) + "|")
