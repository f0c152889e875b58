"""Libraries as they are really built: in files of their own, and for size."""
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from measure import ROOT, Command, Tools, heading, race, row, text_bytes, usage_of
from real import REAL, debian_source, instructions_of_work

LINK = ["-w", "-ffunction-sections", "-fdata-sections", "-fuse-ld=lld", "-Wl,--gc-sections"]
CURL_CONFIGURATION = ("HAVE_LONGLONG=1 SIZEOF_SIZE_T=8 SIZEOF_LONG=8 SIZEOF_INT=4 SIZEOF_CURL_OFF_T=8 SIZEOF_TIME_T=8 "
                      "SIZEOF_OFF_T=8 HAVE_STDBOOL_H=1 HAVE_BOOL_T=1 HAVE_STRUCT_TIMEVAL=1 HAVE_SYS_TIME_H=1 "
                      "HAVE_SNPRINTF=1 HAVE_RECV=1 HAVE_SEND=1 sread=read swrite=write BUILDING_LIBCURL")
CORTEX_M3 = ["--target=thumbv7m-none-eabi", "-Os", "-fno-unwind-tables", "-nostdlib", "-nostdlibinc",
             "-isystem/usr/include/newlib/nano", "-isystem/usr/include/newlib", f"-T{REAL / 'firmware.ld'}"]


def marks(tools: Tools) -> list[str]:
    return [tools.load, f"-fplugin-arg-calltailor-marks={REAL / 'logger.marks'}",
            f"-Wl,--load-pass-plugin={tools.passes}"]


def joined(tools: Tools, sources: Sequence[Path]) -> Path:
    file = tools.scratch / "joined.c"
    file.write_text("".join(f'#include "{source}"\n' for source in sources))
    return file


def formatters(tools: Tools) -> Iterator[tuple[str, Command, list[Path]]]:
    """Yields each library with its compiler and flags, and its sources."""
    sqlite, here = debian_source("sqlite3"), tools.scratch
    subprocess.run(["sh", "-ec", """gcc -w -o lemon "$0"/tool/lemon.c; cp "$0"/src/parse.y "$0"/tool/lempar.c .
        ./lemon -S parse.y; cat parse.h "$0"/src/vdbe.c | tclsh "$0"/tool/mkopcodeh.tcl > opcodes.h
        sed 's/--VERS--/3/; s/--VERSION-NUMBER--/3040001/' "$0"/src/sqlite.h.in > sqlite3.h""", sqlite],
                   cwd=here, check=True)
    # A fixed buffer needs none of the rest of SQLite.
    yield "sqlite3_snprintf", [*tools.cc, "-DSQLITE", "-DSQLITE_OMIT_AUTOINIT", f"-I{here}", f"-I{sqlite}/src",
                               "-Wl,--unresolved-symbols=ignore-all"], [sqlite / "src/printf.c"]

    curl = debian_source("curl")
    (here / "curl_config.h").touch()
    yield "curl_msnprintf", [*tools.cc, "-DLIBCURL", "-DHAVE_CONFIG_H", f"-I{here}", f"-I{curl}/lib",
                             f"-I{curl}/include",
                             *(f"-D{one}" for one in CURL_CONFIGURATION.split())], [curl / "lib/mprintf.c"]

    absl = debian_source("abseil") / "absl"
    names = "arg bind extension float_conversion output parser".split()
    parts = [*(f"strings/internal/str_format/{name}" for name in names),
             "base/internal/throw_delegate", "numeric/int128", "strings/numbers"]
    yield ("absl::SNPrintF", [*tools.cxx, "-std=c++17", f"-I{absl.parent}", "-xc++"],
           [absl / f"{part}.cc" for part in parts])


def files(tools: Tools) -> None:
    subprocess.run([ROOT / "scripts/install-packages", "benchmark", tools.llvm], check=True)
    print("\nGains over the same build without marks: times fewer instructions / times less time.")
    heading("library", "one file", "ThinLTO", "full LTO")
    for name, compiler, library in formatters(tools):
        sources = [*library, REAL / "logger.c"]
        shapes: list[Command] = [[joined(tools, sources)], ["-flto=thin", *sources], ["-flto=full", *sources]]
        cells = []
        for shape in shapes:
            plain = [*compiler, "-DNDEBUG", *LINK, *shape]
            before, after = race(tools, {"plain": plain, "marks": [*plain, *marks(tools)]}).values()
            cells.append(f"{instructions_of_work(before.program) / instructions_of_work(after.program):.2f} / "
                         f"{before.seconds / after.seconds:.2f}")
        row([name, *cells])


def small_formatters(tools: Tools) -> Iterator[tuple[str, str, Command, list[Path]]]:
    stb = tools.scratch / "stb.c"
    stb.write_text('#define STB_SPRINTF_IMPLEMENTATION\n#include "stb_sprintf.h"\n')
    yield "stb_sprintf", "stbsp_snprintf", ["-I/usr/include/stb", "-DSTB_SPRINTF_NOUNALIGNED"], [stb]

    stdio = debian_source("newlib") / "newlib/libc/stdio"
    sources = ["nano-vfprintf.c", "nano-vfprintf_i.c", "snprintf.c"]
    for name in ["local.h", "fvwrite.h", "vfieeefp.h", "nano-vfprintf_local.h", *sources]:
        (tools.scratch / name).write_text("#pragma once\n" + (stdio / name).read_text())
    yield "newlib-nano", "_snprintf_r", ["-DNEWLIB", "-DSTRING_ONLY", f"-I{stdio}"], [
        tools.scratch / name for name in sources]


def firmware(tools: Tools) -> None:
    subprocess.run([ROOT / "scripts/install-packages", "firmware", tools.llvm], check=True)
    libraries = [subprocess.check_output(["arm-none-eabi-gcc", "-mcpu=cortex-m3", f"-print-file-name=lib{name}.a"],
                                         text=True).strip() for name in ("c_nano", "nosys", "gcc")]
    heading("formatter", "build", "bytes: plain / marks", "floating-point helpers: plain / marks")
    for name, entry, flags, library in small_formatters(tools):
        sources = [*library, REAL / "firmware.c"]
        shapes: dict[str, Command] = {"one file": [joined(tools, sources)], "ThinLTO": ["-flto=thin", *sources],
                                      "full LTO": ["-flto=full", *sources]}
        for shape in ("one file", "ThinLTO"):
            shapes[f"{shape}, and a caller elsewhere"] = [*shapes[shape], f"-Wl,--undefined={entry}"]
        for shape, inputs in shapes.items():
            sizes, helpers, outputs, program = [], [], set(), tools.scratch / "firmware"
            plain: Command = [*tools.cc, *CORTEX_M3, *LINK, *flags, *inputs, *libraries, "-Wl,--defsym=end=0x20008000"]
            for build in (plain, [*plain, *marks(tools)]):
                usage_of([*build, "-o", program])
                sizes.append(text_bytes(program))
                helpers.append(subprocess.check_output(["nm", program], text=True).count("__aeabi_d"))
                outputs.add(subprocess.run(["qemu-system-arm", "-M", "lm3s6965evb", "-display", "none", "-semihosting",
                                            "-kernel", program], capture_output=True, check=True, timeout=20).stderr)
            if len(outputs) != 1 or b"GET /a status=201" not in outputs.pop():
                raise SystemExit(f"{name}, {shape}: the outputs differ")
            row([name, shape, "{:,} / {:,}".format(*sizes), "{} / {}".format(*helpers)])
