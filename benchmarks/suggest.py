"""What the marks from calltailor-suggest gain, beside those that a person chose, and how long it takes."""
import re
import subprocess
import tempfile
from pathlib import Path

from measure import HERE, ROOT, Command, Tools, heading, race, row, usage_of
from real import REAL, UNFORCED, instructions_of_work, lz4_command, programs


def tool_command(tools: Tools, build: Command, with_profile: bool) -> Command:
    folder = Path(tempfile.mkdtemp(dir=tools.scratch))
    usage_of([*build, "-gen-cdb-fragment-path", folder / "parts", "-o", folder / "plain"])
    entries = (part.read_text().strip().rstrip(",") for part in sorted(folder.glob("parts/*")))
    (folder / "compile_commands.json").write_text(f"[{','.join(entries)}]")
    command: Command = [tools.plugin.parent.parent / "bin/calltailor-suggest", "-j1", "--system-headers", "-p", folder]
    if not with_profile:
        return command
    usage_of([*build, f"-fprofile-instr-generate={folder / 'raw'}", "-mllvm", "-system-headers-coverage",
              "-o", folder / "training"])
    usage_of([folder / "training"])
    usage_of([f"llvm-profdata-{tools.llvm}", "merge", folder / "raw", "-o", folder / "merged"])
    return [*command, f"--profile={folder / 'merged'}"]


def expected_bytes(marks: str) -> int:
    """The rules of one function repeat one figure. These builds have no LTO."""
    figures = dict(re.findall(r"^(?!.*needs LTO)fun:([^=]*)=.* about (\d+) bytes", marks, re.MULTILINE))
    return sum(map(int, figures.values()))


def suggest(tools: Tools) -> None:
    subprocess.run([ROOT / "scripts/install-packages", "benchmark", tools.llvm], check=True)
    drivers: list[tuple[Path, Command]] = [*programs(tools.scratch), (REAL / "lz4.c", [*lz4_command(), UNFORCED])]
    drivers += [(source, ["-lm"]) for source in sorted((HERE / "libraries").glob("*.c"))]
    heading("program", "given marks", "suggested", "without a profile", "rules", "added bytes: expected / real",
            "time over a build")
    for driver, rest in drivers:
        plain: Command = [*(tools.cxx if driver.suffix == ".cpp" else tools.cc), "-w", driver, *rest]
        files = {"given": driver.with_suffix(".marks")}
        seconds = {}
        # musl cannot link the profile runtime.
        for name in ["blind"] if "-nostdlib" in rest else ["blind", "profiled"]:
            files[name] = tools.scratch / f"{name}.marks"
            command: Command = ["sh", "-c", '"$@" > "$0" 2> /dev/null', files[name],
                                *tool_command(tools, plain, name == "profiled")]
            seconds[name] = usage_of(command).cpu_seconds
        results = race(tools, {"plain": plain, **{name: [*plain, tools.load, f"-fplugin-arg-calltailor-marks={file}"]
                                                  for name, file in files.items()}})
        base = results["plain"]
        gains = {name: instructions_of_work(base.program) / instructions_of_work(results[name].program)
                 for name in files}
        best = list(files)[-1]
        marks = files[best].read_text()
        build = base.build.cpu_seconds
        row([driver.stem, gains["given"], gains.get("profiled", "-"), gains["blind"], marks.count("\nfun:"),
             f"{expected_bytes(marks)} / {results[best].text_bytes - base.text_bytes}",
             f"{max(seconds.values()) / build:.1f}"])
