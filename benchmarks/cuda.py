"""The kernels of gpu/, built as CUDA and timed on an NVIDIA GPU. It needs NVIDIA's toolkit in /usr/local/cuda."""
import subprocess
import sys
from pathlib import Path

from measure import HERE, Tools, usage_of

TIMED = HERE / "gpu/timed"
NO_GPU = 77


def cuda(tools: Tools) -> None:
    """Leaves the program in the current folder, since the GPU may be in another machine."""
    compile_ = [*tools.cxx, "-O3", "-x", "cuda", "--offload-arch=sm_90", "-w", "-c"]
    builds: dict[str, list[str]] = {
        "plain": [], "templates": ["-DBY_HAND"], "marks": ["-DMARKED", tools.load],
        "marks, no calls": ["-DMARKED", tools.load, "-fplugin-arg-calltailor-eliminate-calls=on"]}
    recurrence = HERE / "gpu/through-helper/recurrence.hip"
    sources: list[tuple[Path, list[str]]] = [
        (source, []) for folder in ("gpu", "gpu/launched") for source in sorted((HERE / folder).glob("*.hip"))]
    sources += [(recurrence, ["-DANY_BLOCK"]), (recurrence, []), (TIMED / "empty.hip", [])]
    objects = [tools.scratch / "main.o"]
    usage_of([*compile_, TIMED / "main.cu", "-o", objects[0]])
    for source, defines in sources:
        for build, flags in builds.items():
            space = f"build{len(objects)}"
            objects.append(tools.scratch / f"{space}.o")
            usage_of([*compile_, *defines, *flags, f'-DSOURCE="{source}"', f'-DBUILD="{build}"', f"-DSPACE={space}",
                      TIMED / "kernels.cu", "-o", objects[-1]])
    program = Path("time-kernels").resolve()
    usage_of([*tools.cxx, *objects, "-L/usr/local/cuda/lib64", "-lcudart_static", "-o", program])
    if status := subprocess.run([program]).returncode:
        sys.exit(f"run {program.name} on a machine with a GPU" if status == NO_GPU else status)
