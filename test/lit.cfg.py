"""The lit suite. CMake passes every parameter; see test/CMakeLists.txt."""
import os
import sys

import lit.formats

config = globals()["config"]
params = globals()["lit_config"].params
llvm, build, tools = params["llvm"], params["build"], params["tools"]
here = os.path.dirname(os.path.realpath(__file__))
root = os.path.dirname(here)
plugin = f"{build}/lib/calltailor-{llvm}.so"
passes = f"{build}/lib/calltailor-passes-{llvm}.so"
include = f"-I{here}/support -I{root}/headers"
flags = f"-fplugin={plugin} -Werror=unknown-attributes -fverify-intermediate-code {include}"
# The tests can be run in two more ways: with the check option, and with their marks defined away.
mode = params.get("mode", "")
if mode == "checked":
    flags += " -fplugin-arg-calltailor-check"
elif mode == "unmarked":
    flags += " -Wno-unknown-attributes" + "".join(f" -D{mark}_specialize=no_mark" for mark in ("always", "must", "jit"))
remarks = "-Rpass=calltailor -Rpass-missed=calltailor -fno-caret-diagnostics 2>&1"
rocm = ("--offload-arch=gfx90a --rocm-device-lib-path=/usr/lib/x86_64-linux-gnu/amdgcn/bitcode "
        "-mcode-object-version=5 -D__AMDGCN_WAVEFRONT_SIZE=64 -Wno-macro-redefined")

config.name = f"calltailor-{llvm}"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".cpp", ".cl", ".cu", ".hip", ".ll", ".test"]
config.excludes = ["support", "unit", "programs", "fuzz"]
config.test_source_root = here
config.test_exec_root = f"{build}/test/output{mode and '-'}{mode}"
config.environment["PATH"] = f"{build}/bin:{tools}:{os.environ['PATH']}"
config.environment["HOME"] = config.test_exec_root
# Freed memory is overwritten, so that a pass that still reads it fails.
config.environment["GLIBC_TUNABLES"] = "glibc.malloc.perturb=165:glibc.malloc.tcache_count=0"
# Most tests look at a copy, so their calls wait for it. Those of test/server do not.
config.environment["CALLTAILOR_JIT"] = "eager"
config.available_features.update(filter(None, [f"llvm-{llvm}", mode]))
if llvm == "22" and os.path.exists("/usr/local/cuda/bin/fatbinary"):
    config.available_features.add("cuda-toolkit")
if os.path.exists("/dev/nvidiactl"):
    config.available_features.add("nvidia-gpu")

# A sanitized plugin needs its runtime in the compiler, and not in what that builds.
launch = ""
if params.get("preload"):
    launch = (f"env LD_PRELOAD={params['preload']} "
              "ASAN_OPTIONS=detect_leaks=0:allow_user_poisoning=0:allocator_may_return_null=1 ")
    config.available_features.add("sanitized")

config.substitutions += [
    ("%cc", f"{launch}clang {flags} -std=gnu2x"),
    ("%cxx", f"{launch}clang++ {flags} -std=c++20"),
    ("%hip", f"{launch}clang++ {flags} -std=c++20 -x hip -nogpuinc -nogpulib --offload-arch=gfx90a --cuda-device-only"),
    ("%launch", f"{launch}clang++ {flags} -std=c++20 -x hip -nogpuinc -nogpulib -no-hip-rt --offload-arch=gfx90a"),
    ("%cuda", f"{launch}clang++ {flags} -std=c++20 -x cuda -nocudainc -nocudalib --offload-arch=sm_80"),
    ("%rocm", rocm),
    ("%remarks", f"{remarks} | FileCheck %s"),
    ("%says", f"{remarks} | grep -F"),
    ("%opt", f"{launch}opt -load-pass-plugin={passes} -verify-each"),
    ("%link", f"{launch}clang -fuse-ld=lld -Wl,--load-pass-plugin={passes}"),
    ("%jit", f"-L{build}/lib -Wl,-rpath,{build}/lib -lcalltailor-rt"),
    ("%arg-", "-fplugin-arg-calltailor-"),
    ("%include", include),
    ("%plugin", plugin),
    ("%passes", passes),
    ("%python", f"{launch}{sys.executable}"),
    ("%manual", f"{sys.executable} {here}/support/manual.py"),
    ("%llvm", llvm),
    ("%root", root),
    ("%build", build),
]
