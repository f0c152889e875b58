#!/usr/bin/env python3
"""Run benchmarks and print their tables, which publish.py puts into the manual.

`workloads` and `formats` also write a picture to the current folder, and `cuda` its program.
"""
import argparse
import tempfile
from pathlib import Path

import builds
import cost
import cuda
import device
import formats
import jit
import more
import pcre2
import real
import server
import speed
import suggest
from measure import ROOT, Tools

BENCHMARKS = {benchmark.__name__: benchmark for benchmark in [
    speed.workloads, speed.examples, speed.demo, real.real, more.more, real.lz4, suggest.suggest, jit.jit,
    pcre2.pcre2, server.server, builds.files, builds.firmware, formats.formats,
    device.gpu, device.launches, device.unmarked, cuda.cuda, cost.scaling, cost.overhead, cost.internalize]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=BENCHMARKS)
    parser.add_argument("--llvm", default="22")
    parser.add_argument("--plugin", type=Path, help="by default the one that scripts/build makes")
    parser.add_argument("--rounds", type=int, default=9, help="how often each program runs; the best time counts")
    args = parser.parse_args()
    plugin = args.plugin or ROOT / f"build-{args.llvm}/lib/calltailor-{args.llvm}.so"
    if not plugin.exists():
        parser.error(f"{plugin} does not exist; run scripts/build, or pass --plugin")
    with tempfile.TemporaryDirectory() as scratch:
        for name in args.names:
            BENCHMARKS[name](Tools(plugin.resolve(), args.llvm, args.rounds, Path(scratch)))


if __name__ == "__main__":
    main()
