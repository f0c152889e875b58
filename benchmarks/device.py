"""What the HIP kernels cost on gfx90a. These are static figures, read from the assembly."""
import re

from measure import HERE, Tools, heading, row, usage_of


def figures(assembly: str) -> str:
    def numbers(label: str) -> list[int]:
        return [int(number) for number in re.findall(rf"{label} +(\d+)$", assembly, re.MULTILINE)]

    dynamic = "*" if re.search(r"uses_dynamic_stack: +true", assembly) else ""
    return (f"{assembly.count('s_swappc')} / {max(numbers('private_segment_fixed_size:'))}{dynamic} / "
            f"{max(numbers('vgpr_count:'))} / {min(numbers('; Occupancy:'), default=0)}")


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
            used = usage_of([*tools.cxx, "-O3", "-nogpuinc", "-nogpulib", "--offload-arch=gfx90a", "--cuda-device-only",
                             "-Wno-pass-failed", "-S", *flags, source, "-o", output])
            totals[name] += used.cpu_seconds
            cells.append(f"{figures(output.read_text())}, {used.cpu_seconds:.2f} s")
        row([source.stem, *cells])
    row(["total", *(f"{seconds:.2f} s" for seconds in totals.values())])
