"""Runs lit with the marks defined away, and expects each test whose source has one to fail.

A test that passes then shows nothing of the transformation. One that is about something else says
"UNSUPPORTED: unmarked".
usage: unmarked.py SUITE,... LIT [OPTION...]
"""
import re
import subprocess
import sys
from pathlib import Path

MARK = re.compile(r"(\[\[|\(\(|::)(always|must|jit)_specialize")
root = Path(__file__).resolve().parent.parent
tests = [path for suite in sys.argv[1].split(",") for path in sorted((root / suite).iterdir())
         if path.suffix in (".c", ".cpp") and MARK.search(path.read_text(errors="replace"))]
expected = ";".join(str(path.relative_to(root)) for path in tests)
sys.exit(subprocess.run([sys.executable, *sys.argv[2:], "-Dmode=unmarked", f"--xfail={expected}", *tests]).returncode)
