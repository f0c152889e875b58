"""Compile each fenced example of the README and of docs/."""
import re
import subprocess
import sys
from pathlib import Path


def main():
    root, plugin, passes = Path(sys.argv[1]), sys.argv[2], sys.argv[3]
    clang = ["clang", "-O2", "-Werror", "-S", "-o/dev/null", f"-fplugin={plugin}", f"-I{root}/headers"]
    commands = {
        "c": [*clang, "-std=gnu2x", "-xc", "-"],
        "cpp": [*clang, "-std=c++20", "-xc++", "-"],
        "hip": [*clang, "-nogpuinc", "-nogpulib", "--offload-arch=gfx90a", "--cuda-device-only",
                "-include", f"{root}/test/support/launch.h", "-DthreadIdx=Index{LANE}", "-xhip", "-"],
        "ini": [*clang, "-fplugin-arg-calltailor-marks=/dev/stdin", "-xc", "/dev/null"],
        "llvm": ["opt", f"-load-pass-plugin={passes}", "-passes=default<O2>", "-verify-each", "-disable-output"],
    }
    compiled = 0
    for page in [root / "README.md", *sorted((root / "docs").glob("*.md"))]:
        for language, code in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
            if language in commands:
                compiled += 1
                if subprocess.run(commands[language], input=code, text=True).returncode != 0:
                    sys.exit(f"{page}: this example does not compile:\n{code}")
    sys.exit(0 if compiled else "no example was found")


if __name__ == "__main__":
    main()
