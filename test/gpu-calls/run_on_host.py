"""Run the optimized IR of HIP kernels on the host, with and without the plugin, and compare the results."""
import argparse
import re
import subprocess
import sys
from pathlib import Path

DRIVER = Path(__file__).resolve().parent.parent / "support/gpu_driver.cpp"
DEVICE = ["clang++", "-std=c++20", "-O3", "-nogpuinc", "-nogpulib", "--offload-arch=gfx90a", "--cuda-device-only",
          "-Wno-pass-failed", "-ffp-contract=off", "-fverify-intermediate-code", "-S", "-emit-llvm", "-o", "-"]
TO_HOST = [
    (r"^(target |@llvm\.compiler\.used).*", ""),
    (r" addrspace\(\d+\)|,? addrspace\(\d+\)", ""),
    (r"\baddrspacecast\b", "bitcast"),
    (r"(alloca .*),$", r"\1"),
    (r"\b(amdgpu_kernel|protected|inreg) |syncscope\(\"[^\"]*\"\)", ""),
    (r"\"(target|amdgpu)-[^\"]*\"(=\"[^\"]*\")?", "\"host\""),
    (r"llvm\.amdgcn\.([a-z.]+)", lambda match: "host_" + match[1].replace(".", "_")),
    (r"(?<=\.p)\d\b", "0"),
    (r",? !noalias\.addrspace !\d+", ""),
]


def launches_of(kernels, listed):
    """The general kernel runs once for each listed value. Its variants run in its place, without being told one."""
    if len(kernels) == 1 and listed:
        return [(kernels[0], value) for value in listed]
    return [(name, 0) for name in kernels[bool(listed):]]


def results(source, flags, scratch, listed):
    code = subprocess.check_output([*DEVICE, *flags, source], text=True)
    kernels = re.findall(r"^define .*amdgpu_kernel void @([\w.]+)", code, re.MULTILINE)
    if listed and len(kernels) != 1 + len(listed) * bool(flags):
        sys.exit(f"{source}: the kernels are {kernels}")
    for pattern, replacement in TO_HOST:
        code = re.sub(pattern, replacement, code, flags=re.MULTILINE)
    table = [f"{{ptr, i32}} {{ptr @{name}, i32 {value}}}" for name, value in launches_of(kernels, listed)]
    table.append("{ptr, i32} zeroinitializer")
    code += f"\n@launches = constant [{len(table)} x {{ptr, i32}}] [{', '.join(table)}]\n"
    Path(scratch + ".ll").write_text(code)
    subprocess.run(["clang++", "-w", scratch + ".ll", scratch + ".driver.o", "-o", scratch], check=True)
    return subprocess.check_output([scratch], text=True, timeout=120)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plugin")
    parser.add_argument("scratch")
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--with", dest="extra", action="append", default=[])
    parser.add_argument("--listed", nargs="+", default=[], help="the value list of the file's one kernel")
    args = parser.parse_args()
    subprocess.run(["clang++", "-c", DRIVER, "-o", args.scratch + ".driver.o"], check=True)
    for source in args.sources:
        plain = results(source, [], args.scratch, args.listed)
        marked = results(source, ["-DMARKED", f"-fplugin={args.plugin}", *args.extra], args.scratch, args.listed)
        if marked != plain or not plain:
            sys.exit(f"{source}: {marked!r} with the plugin, {plain!r} without")


if __name__ == "__main__":
    main()
