"""Print the refusals in the table whose text no test expects."""
import re
import sys
from pathlib import Path

table, tests = map(Path, sys.argv[1:])
expected = "\n".join(line for path in tests.rglob("*.*") if path.suffix not in (".pyc", ".bc")
                     for line in path.read_text(errors="replace").splitlines()
                     if re.match(r"\s*(// |; |# )?[A-Z][A-Z0-9-]*:", line) and "-NOT:" not in line)
refusals = re.findall(r'^REFUSAL\((\w+), "(.*)"\)$', table.read_text(), re.MULTILINE)
for name, text in refusals:
    pieces = re.split(r"\{\d\}|; ", re.sub(r"; raise .*", "", text))
    if max(pieces, key=len).strip() not in expected:
        print("untested:", name)
print(len(refusals), "refusals")
