"""Programs that drive the code of Debian packages, with marks at the entry only."""
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import HERE, ROOT, Command, Tools, heading, race, row, usage_of

REAL = HERE / "real"
LUA_CORE = "api auxlib code ctype debug do dump func gc lex mem object opcodes parser state string table tm undump zio"
UNFORCED = "-DLZ4_FORCE_INLINE=static inline"
MUSL_LIBS = Path("/usr/lib/x86_64-linux-musl")


def debian_source(package: str) -> Path:
    return Path(subprocess.check_output([REAL / "debian-source", package], text=True).strip())


def musl_flags() -> Command:
    musl = debian_source("musl")
    folders = [".", "arch/x86_64", "arch/generic", "src/include", "src/internal", "include"]
    return ["-static", "-nostdinc", "-nostdlib", "-D_XOPEN_SOURCE=700", *(f"-I{musl / folder}" for folder in folders),
            "-I/usr/include/x86_64-linux-musl", MUSL_LIBS / "crt1.o", MUSL_LIBS / "libc.a", "-lgcc"]


def programs(scratch: Path) -> Iterator[tuple[Path, Command]]:
    """Yields each driver with the rest of its command line, after fetching and generating what it includes."""
    yield REAL / "bpf.c", [f"-I{debian_source('libpcap')}",
                           *(f"-DHAVE_{name}" for name in ("STRLCPY", "STRLCAT", "ASPRINTF", "VASPRINTF", "STRTOK_R"))]

    yield REAL / "fmt.cpp", ["-std=c++17"]

    lua = debian_source("lua5.4") / "src"
    (scratch / "lua5.4-deb-multiarch.h").write_text('#define DEB_HOST_MULTIARCH ""\n')
    yield REAL / "lua-match.c", [f"-I{lua}", f"-I{scratch}", "-l:liblua5.4.so.0"]

    (scratch / "lvm-edited.c").write_bytes(subprocess.check_output(["sed", "-f", REAL / "lua-vm.sed", lua / "lvm.c"]))
    yield REAL / "lua-vm.c", [f"-I{lua}", f"-I{scratch}", *(lua / f"l{part}.c" for part in LUA_CORE.split()), "-lm"]

    yield REAL / "musl-printf.c", musl_flags()

    usage_of(["/usr/bin/python3", "/usr/bin/nanopb_generator.py", "-q", f"-I{REAL}", f"-D{scratch}",
              REAL / "reading.proto"])
    yield REAL / "nanopb.c", [f"-I{debian_source('nanopb')}", f"-I{scratch}"]

    yield REAL / "stb-sprintf.c", []


def instructions_of_work(program: Path) -> int:
    """Those of the last call of `work`, so that setting up is left out."""
    with tempfile.NamedTemporaryFile() as counts:
        usage_of(["valgrind", "-q", "--tool=callgrind", "--toggle-collect=work", "--zero-before=work",
                  f"--callgrind-out-file={counts.name}", program])
        return int(re.findall(r"^totals: (\d+)", Path(counts.name).read_text(), re.MULTILINE)[0])


def with_profile(tools: Tools, build: Command) -> Command:
    """Trains on the very input that is measured, which is the best case for PGO."""
    folder = Path(tempfile.mkdtemp(dir=tools.scratch))
    usage_of([*build, f"-fprofile-generate={folder}", "-o", folder / "training"])
    usage_of([folder / "training"])
    usage_of([f"llvm-profdata-{tools.llvm}", "merge", *folder.glob("*.profraw"), "-o", folder / "merged"])
    return [*build, f"-fprofile-use={folder / 'merged'}"]


def real(tools: Tools) -> None:
    subprocess.run([ROOT / "scripts/install-packages", "benchmark", tools.llvm], check=True)
    shown = ["-O3", "GCC -O3", "PGO -O3", "marks", "written out"]
    print("\nGains over clang -O2: times fewer instructions / times less time.")
    heading("program", *shown, "text: marks over plain", "compile s: plain / marks")
    for driver, rest in programs(tools.scratch):
        clang, gcc = (tools.cxx, "g++") if driver.suffix == ".cpp" else (tools.cc, "gcc")
        plain: Command = [*clang, "-w", driver, *rest]
        builds: dict[str, Command] = {
            "plain": plain,
            "-O3": [*plain, "-O3"],
            "GCC -O3": [gcc, "-O3", "-w", driver, *rest],
            "marks": [*plain, tools.load, f"-fplugin-arg-calltailor-marks={driver.with_suffix('.marks')}"]}
        # Debian's profile runtime calls glibc's __fprintf_chk and the like, which musl lacks.
        if "-nostdlib" not in rest:
            builds["PGO -O3"] = with_profile(tools, builds["-O3"])
        # The drivers of the two bytecode interpreters have no written-out version.
        if "BY_HAND" in driver.read_text():
            builds["written out"] = [*plain, "-DBY_HAND"]

        results = race(tools, builds)
        counts = {name: instructions_of_work(result.program) for name, result in results.items()}
        base, marked = results["plain"], results["marks"]
        gains = {name: f"{counts['plain'] / counts[name]:.2f} / {base.seconds / result.seconds:.2f}"
                 for name, result in results.items()}
        row([driver.stem, *(gains.get(name, "-") for name in shown), marked.text_bytes / base.text_bytes,
             f"{base.build.cpu_seconds:.1f} / {marked.build.cpu_seconds:.1f}"])


def lz4_command() -> Command:
    library = debian_source("lz4") / "lib"
    return ["-O3", f"-I{library}", library / "lz4.c", library / "lz4hc.c"]


def lz4(tools: Tools) -> None:
    """lz4 makes its variants by forced inlining. This puts marks in its place, and beside it."""
    subprocess.run([ROOT / "scripts/install-packages", "benchmark", tools.llvm], check=True)
    forced: Command = [*tools.cc, "-w", REAL / "lz4.c", *lz4_command()]
    plain = [*forced, UNFORCED]
    marks = [tools.load, f"-fplugin-arg-calltailor-marks={REAL / 'lz4.marks'}"]
    results = race(tools, {"neither": plain, "PGO": with_profile(tools, plain), "marks": [*plain, *marks],
                           "forced inlining": forced, "forced inlining and marks": [*forced, *marks]})
    base = results["neither"]
    heading("lz4 at -O3", "times fewer instructions", "times less time", "text KB", "compile s")
    for name, result in results.items():
        row([name, instructions_of_work(base.program) / instructions_of_work(result.program),
             base.seconds / result.seconds, round(result.text_bytes / 1000), f"{result.build.cpu_seconds:.1f}"])
