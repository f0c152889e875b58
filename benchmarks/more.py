"""More libraries, each with the marks that a user would try first, whatever they gain."""
import subprocess
from collections.abc import Iterator
from pathlib import Path

from measure import HERE, ROOT, Command, Tools, heading, race, row, usage_of
from real import REAL, debian_source, instructions_of_work, musl_flags

MORE = HERE / "more"


def programs(tools: Tools) -> Iterator[tuple[Path, Command]]:
    yield MORE / "std-format.cpp", ["-stdlib=libc++"]

    usage_of(["protoc-c", f"-I{REAL}", f"--c_out={tools.scratch}", REAL / "reading.proto"])
    yield MORE / "protobuf-c.c", ['-DPACKAGE_VERSION="1"', f"-I{debian_source('protobuf-c')}", f"-I{tools.scratch}"]

    generated = tools.scratch / "asn1"
    generated.mkdir()
    subprocess.run(["asn1c", "-gen-PER", MORE / "reading.asn1"], cwd=generated, check=True, capture_output=True)
    yield MORE / "asn1c.c", ["-flto", "-fuse-ld=lld", f"-Wl,--load-pass-plugin={tools.passes}", "-D_DEFAULT_SOURCE",
                             "-DNDEBUG", f"-I{generated}", "-ffunction-sections", "-Wl,--gc-sections",
                             *(one for one in sorted(generated.glob("*.c")) if one.stem != "converter-sample")]

    for driver in sorted((HERE / "libraries").glob("*.c")):
        yield driver, ["-lm"]

    opus = debian_source("opus")
    folders = [opus / name for name in ("include", "celt", "silk", "silk/float", "src")]
    yield MORE / "opus.c", ["-DOPUS_BUILD", "-DVAR_ARRAYS", "-DHAVE_LRINTF", "-DHAVE_LRINT", "-lm",
                            *(f"-I{folder}" for folder in folders),
                            *(one for folder in folders for one in sorted(folder.glob("*.c"))
                              if not one.stem.endswith(("_demo", "_compare")))]

    for driver in sorted(MORE.glob("musl-*.c")):
        yield driver, musl_flags()


def more(tools: Tools) -> None:
    subprocess.run([ROOT / "scripts/install-packages", "benchmark", tools.llvm], check=True)
    heading("library", "times fewer instructions", "times less time", "text: marks over plain",
            "compile s: plain / marks")
    for driver, rest in programs(tools):
        plain: Command = [*(tools.cxx if driver.suffix == ".cpp" else tools.cc), "-w", driver, *rest]
        marks = f"-fplugin-arg-calltailor-marks={driver.with_suffix('.marks')}"
        base, marked = race(tools, {"plain": plain, "marks": [*plain, tools.load, marks]}).values()
        row([driver.stem, instructions_of_work(base.program) / instructions_of_work(marked.program),
             base.seconds / marked.seconds, marked.text_bytes / base.text_bytes,
             f"{base.build.cpu_seconds:.1f} / {marked.build.cpu_seconds:.1f}"])
