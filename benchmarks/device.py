"""What the HIP kernels cost on gfx90a. These are static figures, read from the assembly."""
import re
import subprocess
from pathlib import Path

from measure import HERE, ROOT, Command, Tools, heading, row, usage_of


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

    heading("launched through a helper", "general", "constant", "constant and block")
    source = HERE / "gpu/through-helper/recurrence.hip"
    general, bounded = compiled(source, tools.load)
    row([source.stem, general, compiled(source, tools.load, "-DANY_BLOCK")[1], bounded])


def unmarked(tools: Tools) -> None:
    subprocess.run([ROOT / "scripts/install-packages", "kernels", tools.llvm], check=True)
    hashcat = Path("/usr/share/hashcat/OpenCL")
    settings = ("KERNEL_STATIC XM2S(x)=#x M2S(x)=XM2S(x) LOCAL_MEM_TYPE=1 VENDOR_ID=1 CUDA_ARCH=0 HAS_ADD=0 "
                "HAS_VPERM=0 VECT_SIZE=1 DEVICE_TYPE=4 KERN_TYPE=0 DGST_R0=0 DGST_R1=1 DGST_R2=2 DGST_R3=3 DGST_ELEM=8 "
                f"ATTACK_EXEC=11 ATTACK_KERN=0 ATTACK_MODE=0 FIXED_LOCAL_SIZE=8 INCLUDE_PATH={hashcat}")
    opencl: Command = [*tools.cc, "-O3", "-w", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-mcode-object-version=5",
                       "-cl-std=CL1.2", "--rocm-device-lib-path=/usr/lib/x86_64-linux-gnu/amdgcn/bitcode", "-S",
                       f"-I{hashcat}", *(f"-D{one}" for one in settings.split())]
    builds: dict[str, Command] = {"32 kernels": [*tools.cxx, *DEVICE_ONLY, HERE / "gpu/unmarked/many.hip"]}
    for name in ("m00000_a0-pure", "m00100_a3-pure", "m01400_a0-pure", "m00500-pure", "m01000_a3-optimized"):
        builds[f"hashcat's {name}"] = [*opencl, hashcat / f"{name}.cl"]
    output = tools.scratch / "kernel.s"
    heading("file", "code KB: plain / flag", "CPU seconds: plain / flag")
    for name, plain in builds.items():
        sizes, seconds = [], []
        for build in (plain, [*plain, tools.load]):
            seconds.append(min(usage_of([*build, "-o", output]).cpu_seconds for _ in range(2)))
            sizes.append(sum(map(int, re.findall(r"codeLenInByte = (\d+)", output.read_text()))) / 1024)
        row([name, "{:.0f} / {:.0f}".format(*sizes), "{:.2f} / {:.2f}".format(*seconds)])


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
