#!/usr/bin/env python3
"""Print a program that runs random bytecode and format strings with and without their marks."""
import argparse
import random

OPERATIONS = ["Add", "Xor", "Scale", "Literal", "Push", "Check", "SkipIfOdd", "JumpIfLess", "Repeat"]


def bytecode(rng, length):
    steps = []
    for at in range(length):
        operation = rng.choice(OPERATIONS)
        target = rng.randrange(at + 1) if operation == "Repeat" else rng.randint(at + 1, length)
        steps.append(f"{{{operation}, {rng.randrange(4)}, {rng.randrange(4)}, {target}}}")
    return ", ".join([*steps, "{Halt}", "{Halt}"])


def format_string(rng):
    return "".join(rng.choice(["ab", "-", "%%", f"%{rng.randint(1, 12)}{rng.choice('dxo')}", "%s"])
                   for _ in range(rng.randint(3, 14)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--count", type=int, default=20)
    args = parser.parse_args()
    rng = random.Random(args.seed)
    print('#include "machines.h"\nint main() {')
    for number in range(args.count):
        print(f"  static const Step program{number}[] = {{{bytecode(rng, rng.randint(3, 40))}}};")
        print(f"  CHECK_PROGRAM(program{number});")
        print(f'  CHECK_FORMAT("{format_string(rng)}");')
    print("}")


if __name__ == "__main__":
    main()
