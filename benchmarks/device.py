"""What the HIP kernels cost on gfx90a. These are static figures, read from the assembly."""
import re
from pathlib import Path

from measure import HERE, Tools, heading, row, usage_of


def figures(assembly: str) -> str:
    def numbers(label: str) -> list[int]:
        return [int(number) for number in re.findall(rf"{label} +(\d+)$", assembly, re.MULTILINE)]

    dynamic = "*" if re.search(r"uses_dynamic_stack: +true", assembly) else ""
    return (f"{assembly.count('s_swappc')} / {max(numbers('private_segment_fixed_size:'))}{dynamic} / "
            f"{max(numbers('vgpr_count:'))} / {min(numbers('; Occupancy:'), default=0)}")


DEVICE_ONLY = ["-O3", "-nogpuinc", "-nogpulib", "--offload-arch=gfx90a", "--cuda-device-only", "-Wno-pass-failed", "-S"]


def kernels_in(assembly: str) -> list[str]:
    """Scratch bytes / VGPRs / occupancy / instructions of each kernel, in the order of the file."""
    cells = []
    for code, info in re.findall(r"; -- Begin function(.*?); -- End function(.*?); WaveLimiterHint", assembly, re.S):
        numbers = [re.findall(rf"; {label}: (\d+)", info)[0] for label in ("ScratchSize", "TotalNumVgprs", "Occupancy")]
        instructions = re.findall(r"^\t[a-z]", code, re.MULTILINE)
        cells.append(" / ".join([*numbers, str(len(instructions))]))
    return cells


def launches(tools: Tools) -> None:
    output = tools.scratch / "kernel.s"

    def compiled(source: Path, *flags: str) -> list[str]:
        usage_of([*tools.cxx, *DEVICE_ONLY, *flags, source, "-o", output])
        return kernels_in(output.read_text())

    print("\nscratch bytes / VGPRs / occupancy / instructions")
    heading("kernel", "value", "general", "switch over templates", "value list")
    for source in sorted((HERE / "gpu/launched").glob("*.hip")):
        values = re.findall(r"^LAUNCHER\(\w+, (.*)\)", source.read_text(), re.MULTILINE)[0].split(", ")
        general, *listed = compiled(source, "-DMARKED", tools.load)
        for cells in zip(values, compiled(source, "-DBY_HAND"), listed, strict=True):
            row([source.stem, cells[0], general, *cells[1:]])


def gpu(tools: Tools) -> None:
    setups: dict[str, list[str]] = {
        "-O3": [],
        "inline-all": ["-mllvm", "-amdgpu-early-inline-all=true", "-mllvm", "-amdgpu-function-calls=false"],
        "templates": ["-DBY_HAND"],
        "marks": ["-DMARKED", tools.load],
    }
    output = tools.scratch / "kernel.s"
    print("\ncalls / scratch bytes (* dynamic stack) / VGPRs / occupancy, and CPU seconds to compile")
    heading("file", *setups)
    totals = dict.fromkeys(setups, 0.0)
    for source in sorted((HERE / "gpu").glob("*.hip")):
        cells = []
        for name, flags in setups.items():
            used = usage_of([*tools.cxx, *DEVICE_ONLY, *flags, source, "-o", output])
            totals[name] += used.cpu_seconds
            cells.append(f"{figures(output.read_text())}, {used.cpu_seconds:.2f} s")
        row([source.stem, *cells])
    row(["total", *(f"{seconds:.2f} s" for seconds in totals.values())])
