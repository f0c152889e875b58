"""Implement every library function and runtime helper that LLVM knows, use them all, and look for an original."""
import argparse
import itertools
import re
import subprocess
import sys
from pathlib import Path

TARGETS = {
    "x86-64": ["--target=x86_64-linux-gnu"],
    "aarch64": ["--target=aarch64-linux-gnu"],
    "thumbv7em": ["--target=thumbv7em-none-eabihf", "-mcpu=cortex-m4"],
    "riscv32": ["--target=riscv32", "-march=rv32ic"],
    "wasm32": ["--target=wasm32"],
    "amdgcn": ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib"],
}
FLAG_SETS = [["-O0"], ["-O2", "-ffast-math"], ["-Oz", "-fno-math-errno", "-fstack-protector"]]
C_TYPES = {"Void": "void", "Bool": "_Bool", "Int": "int", "Int16": "short", "Int32": "int", "Int64": "long long",
           "IntPlus": "long", "IntX": "int", "Long": "long", "LLong": "long long", "SizeT": "__SIZE_TYPE__",
           "SSizeT": "__PTRDIFF_TYPE__", "Ptr": "void *", "Flt": "float", "Dbl": "double", "LDbl": "long double",
           "Floating": "double", "Ellip": "..."}
HELPERS_OF_CLANG = ["__mulsc3", "__muldc3", "__divsc3", "__divdc3"]
SYMBOLS_OF_THE_LINKER = {"_GLOBAL_OFFSET_TABLE_", "__stack_pointer", "__indirect_function_table", "__stack_chk_guard"}


def library_functions(include):
    """The result and the parameters of each function, by its name. The few with complex numbers have none."""
    table = include / "llvm/Analysis/TargetLibraryInfo.def"
    if table.exists():
        rows = re.findall(r'STRING_INTERNAL\("(\w+)"\)\s*TLI_DEFINE_SIG_INTERNAL\(([\w,\s]+)\)', table.read_text())
    else:
        rows = re.findall(r'TargetLibCall<\s*"(\w+)",([\w,\s\[]+)\]', table.with_suffix(".td").read_text())
    functions = {}
    for name, signature in rows:
        types = re.findall(r"\w+", signature)
        for index, one in enumerate(types):
            types[index] = types[index - 1] if one == "Same" else C_TYPES.get(one)
        if all(types) and not name.startswith("__atomic"):  # C has builtins of these names.
            functions[name] = types
    return functions


def helpers(include):
    table = include / "llvm/IR/RuntimeLibcalls.def"
    if table.exists():
        return set(re.findall(r'"(\w+)"\)', table.read_text()))
    return set(re.findall(r"^  \w+ = \d+, // (\w+)$", table.with_suffix(".inc").read_text(), re.MULTILINE))


def library_calls(functions):
    for name, (result, *parameters) in functions.items():
        fixed = [one for one in parameters if one != "..."]
        head = ", ".join(f"{one} a{index}" for index, one in enumerate(fixed)) or "void"
        arguments = ", ".join(f"a{index}" for index in range(len(fixed)))
        give = "" if result == "void" else f"return ({result})"
        takes_va_list = re.match(r"_*v.*(printf|scanf)", name)
        yield f"#if __has_builtin(__builtin_{name}) && {int(not takes_va_list)}"
        yield f"{result} use_{name}({head}) {{ {give}__builtin_{name}({arguments}); }}\n#else"
        yield f"{result} {name}({', '.join(parameters) or 'void'});"
        yield f"{result} use_{name}({head}) {{ {give}{name}({arguments}); }}\n#endif"


def arithmetic(target):
    integers = ["int", "unsigned", "long long", "unsigned long long"]
    reals = ["float", "double", "long double"]
    if target in ("x86-64", "aarch64", "wasm32"):
        integers += ["__int128", "unsigned __int128"]
    if target != "wasm32":
        reals.append("_Float16")
    number = itertools.count()
    for kinds, operators in [(integers, "* / % << >>"), (reals, "+ - * / < <= == != > >="),
                             (["_Complex float", "_Complex double"], "* /")]:
        for kind, operator in itertools.product(kinds, operators.split()):
            yield f"{kind} f{next(number)}({kind} a, {kind} b) {{ return a {operator} b; }}"
    for source, result in itertools.permutations(integers + reals, 2):
        yield f"{result} f{next(number)}({source} a) {{ return a; }}"
    yield """
      int bits(unsigned long long a) { return __builtin_popcountll(a) + __builtin_clzll(a) + __builtin_ctzll(a); }
      double made_up(double a, int n) { return __builtin_sin(a) * __builtin_cos(a) + __builtin_pow(2, a) +
                                               __builtin_pow(a, 1. / 3) + __builtin_pow(a, n); }
      void exchange(struct { long words[8]; } *a) { __atomic_exchange(a, a + 1, a + 2, __ATOMIC_SEQ_CST); }
      int count(int *a) { return __atomic_fetch_add(a, 1, __ATOMIC_SEQ_CST); }
      struct Page { long words[1024]; };
      void own_stamp(struct Page);
      void pages(struct Page *a, struct Page *b, int n) {
        struct Page blank = {0};
        own_stamp(blank), own_stamp(*a), *a = *b;
        for (int i = 0; i < n; ++i) b->words[i] = 0;
      }"""


def undefined(command, scratch):
    subprocess.run([*command, "-c", "-o", f"{scratch}.o"], check=True)
    return set(subprocess.check_output(["llvm-nm", "-uj", f"{scratch}.o"], text=True).split()) - SYMBOLS_OF_THE_LINKER


def wasm_declarations(command, names):
    """WebAssembly needs the type of each helper, which its assembly tells."""
    types = {"i32": "int", "i64": "long long", "f32": "float", "f64": "double", "": "void"}
    assembly = subprocess.check_output([*command, "-S", "-o-"], text=True)
    before_back_end = subprocess.check_output([*command, "-S", "-emit-llvm", "-o-"], text=True)
    names -= set(re.findall(r"^declare .*@(\w+)\(", before_back_end, re.MULTILINE))
    for name, parameters, result in set(re.findall(r"\.functype\s+(\w+) \((.*)\) -> \((.*)\)", assembly)):
        if name in names:
            yield f"{types[result]} own_{name}({', '.join(types[one] for one in parameters.split(', '))});"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plugin")
    parser.add_argument("scratch")
    parser.add_argument("targets", nargs="+", choices=TARGETS)
    args = parser.parse_args()
    include = Path(subprocess.check_output(["llvm-config", "--includedir"], text=True).strip())
    functions, known_helpers = library_functions(include), helpers(include)
    source, marks = Path(args.scratch + ".c"), Path(args.scratch + ".marks")
    for target, flags in itertools.product(args.targets, FLAG_SETS):
        command = ["clang", *TARGETS[target], *flags, "-Wno-everything", "-fverify-intermediate-code", source]
        parts = list(arithmetic(target))
        source.write_text("\n".join(parts))
        # Some helpers are known to one back end alone. AMDGPU cannot compile this without an implementation.
        called = set() if target == "amdgcn" else undefined(command, args.scratch) - {"own_stamp"}
        if target == "wasm32":
            parts += wasm_declarations(command, called - set(functions))
        source.write_text("\n".join(["typedef struct File FILE;", *library_calls(functions), *parts]))
        names = sorted({*functions, *known_helpers, *HELPERS_OF_CLANG, *called})
        marks.write_text("[implemented_by]\n" + "".join(f"fun:{name}=own_{name}\n" for name in names))
        command += [f"-fplugin={args.plugin}", f"-fplugin-arg-calltailor-marks={marks}"]
        served = undefined(command, args.scratch)
        left = sorted(name for name in served if not name.startswith("own_"))
        print(f"{target} {' '.join(flags)}: {len(names)} implemented, {len(served)} called, left: {left}", flush=True)
        if left or len(served) < 400:
            sys.exit(1)


if __name__ == "__main__":
    main()
