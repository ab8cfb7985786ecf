#!/usr/bin/env python3
"""Runs the rv32mi programs of a riscv-tests checkout in their own environment, env/p. Its
ending is changed: the program exits instead of waiting for a simulator to read `tohost`."""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Optional

from runner import argument_parser, check_all, run

NOT_APPLICABLE = {
    "pmpaddr": "it needs a PMP entry, and a guest has none",
    "breakpoint": "it needs a debug trigger, and a guest has none",
}

# Not 0, which a program that merely stops would give too. A failure's status is odd, or above this.
PASSED = 42
CHANGES = {
    "j write_tohost": f"addi a0, gp, {PASSED - 1}; li a7, 93; ecall",
    "li a7, 93; li a0, 0;": f"li a7, 93; li a0, {PASSED};",
    # The assembler knows no compressed instruction. Without C, ma_fetch runs none: it checks
    # that a jump to one traps.
    r"\bc\.j \w+": ".half 1",
    r"\bc\.nop": "nop",
    r"\.option rvc": "",
    r"#.*": "",
    ";": "\n",  # for boards that take only short lines
}


def check(settings: argparse.Namespace, test: Path) -> Optional[str]:
    text = subprocess.run(
        ["riscv64-unknown-elf-gcc", "-E", "-P", "-march=rv32imafd", "-mabi=ilp32",
         f"-I{settings.env or settings.checkout / 'env'}/p",
         f"-I{test.parent.parent / 'macros' / 'scalar'}", str(test)],
        stdout=subprocess.PIPE, text=True, check=True).stdout
    for old, new in CHANGES.items():
        text = re.sub(old, new, text)
    with tempfile.NamedTemporaryFile("w", suffix=".s") as source:
        print(text, file=source, flush=True)
        outcome = run(settings, Path(source.name), "--dialect", "gnu")
    return None if outcome.status == PASSED else f"{test.stem}: {outcome.summary()}"


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("checkout", type=Path, help="a checkout of riscv-tests")
    parser.add_argument("--env", type=Path, help="riscv-test-env, if not at CHECKOUT/env")
    settings = parser.parse_args()
    for name, reason in NOT_APPLICABLE.items():
        print(f"SKIP {name}: {reason}")
    tests = [test for test in sorted(settings.checkout.glob("isa/rv32mi/*.S"))
             if settings.only in test.stem and test.stem not in NOT_APPLICABLE]
    return check_all(settings, tests, lambda test: check(settings, test))


if __name__ == "__main__":
    sys.exit(main())
