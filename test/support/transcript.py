#!/usr/bin/env python3
"""Run the `console` blocks of a page in one shell, and check that each command prints what the page shows.

Spacing, addresses, registers and times may differ. A measured size or share may be off by a quarter.
"""
import re
import subprocess
import sys
from pathlib import Path

ESTIMATE = r"\b\d+(?=%| bytes;| iterations| instructions| plain$| marked$)"
SEPARATOR = "-- next command --"


def plain(text):
    text = re.sub(r"0x\w+ <|%[re]\w+|\d+ ms", "_", text)
    return "\n".join(" ".join(line.split()) for line in text.strip().splitlines())


def agree(shown, printed):
    texts = [plain(shown), plain(printed)]
    words = [re.sub(ESTIMATE, "_", text, flags=re.MULTILINE) for text in texts]
    numbers = [map(int, re.findall(ESTIMATE, text, re.MULTILINE)) for text in texts]
    return words[0] == words[1] and all(abs(a - b) <= a / 4 for a, b in zip(*numbers))


page, prefix, examples = Path(sys.argv[1]).read_text(), *sys.argv[2:]
session = "".join(re.findall(r"^```console\n(.*?)^```", page, re.MULTILINE | re.DOTALL))
steps = [step.split("\n", 1) for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]]
script = f"\necho '{SEPARATOR}'\n".join(command for command, _ in steps)
script = script.replace("PREFIX", prefix).replace("EXAMPLES", examples)
run = subprocess.run(["bash", "-e", "-c", script], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
wrong = [f"$ {command}\nThe page shows:\n{shown}It prints:\n{printed}"
         for (command, shown), printed in zip(steps, run.stdout.split(SEPARATOR + "\n")) if not agree(shown, printed)]
print(*wrong, sep="\n")
sys.exit(bool(wrong or run.returncode or not steps))
