#!/usr/bin/env python3
"""Print the one fenced block of a page of the manual that contains some text, so that a test runs it as written."""
import argparse
import re
import sys
from pathlib import Path

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("page")
parser.add_argument("text")
parser.add_argument("placeholders", nargs="*", metavar="WORD=VALUE", help="what the reader would fill in")
args = parser.parse_args()

page = (Path(__file__).resolve().parents[2] / args.page).read_text()
blocks = [block for block in re.findall(r"^```\w*\n(.*?)^```", page, re.MULTILINE | re.DOTALL) if args.text in block]
if len(blocks) != 1:
    sys.exit(f"{args.page} has {len(blocks)} blocks with '{args.text}'")
code = blocks[0]
for word, value in (placeholder.split("=", 1) for placeholder in args.placeholders):
    code = re.sub(rf"\b{word}\b", value, code)
print(code, end="")
