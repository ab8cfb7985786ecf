#!/usr/bin/env python3
"""Runs the RV32 user-level programs of a riscv-tests checkout: the C preprocessor with our
riscv_test.h, then the board's own assembler."""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Optional

from runner import argument_parser, check_all, run

SUITES = ("rv32ui", "rv32um", "rv32ua", "rv32uf", "rv32ud")
NOT_APPLICABLE = {
    "rv32ui/ma_data": "it needs misaligned loads and stores to work; they fault, as in RARS",
    "rv32ud/move": "it uses RV64's fmv.d.x and fmv.x.d, and riscv-tests does not build it either",
}
# It runs code that it has written to .data. Only text can run here, so its data goes there.
SELF_MODIFYING = "rv32ui/fence_i"


def name_of(test: Path) -> str:
    return f"{test.parent.name}/{test.stem}"


def preprocess(test: Path, board: str) -> str:
    text = subprocess.check_output(
        ["riscv64-unknown-elf-gcc", "-E", "-P", "-march=rv32imafd", "-mabi=ilp32",
         f"-I{Path(__file__).parent}", f"-I{test.parent.parent / 'macros' / 'scalar'}",
         *(["-Ddata=text"] if name_of(test) == SELF_MODIFYING else []), str(test)], text=True)
    # A macro expands to one line, which can be longer than the smallest board takes.
    return re.sub("#.*", "", text).replace(";", "\n") if board == "hifive1" else text


def check(settings: argparse.Namespace, test: Path) -> Optional[str]:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, f"{test.stem}.s")
        source.write_text(preprocess(test, settings.board))
        outcome = run(settings, source, "--dialect", settings.dialect,
                      *(["--smc"] if name_of(test) == SELF_MODIFYING else []))
    if outcome.status == 0 and outcome.output == b"pass":
        return None
    return f"{name_of(test)}: {outcome.summary()} {outcome.output.decode(errors='replace')}"


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("checkout", type=Path, help="a checkout of riscv-tests")
    parser.add_argument("--dialect", default="standard", choices=("standard", "gnu"))
    settings = parser.parse_args()
    tests = [test for suite in SUITES for test in sorted(settings.checkout.glob(f"isa/{suite}/*.S"))
             if settings.only in name_of(test)]
    if not tests:
        parser.error(f"no such tests under {settings.checkout / 'isa'}")
    for name in map(name_of, tests):
        if name in NOT_APPLICABLE:
            print(f"SKIP {name}: {NOT_APPLICABLE[name]}")
    return check_all(settings, [test for test in tests if name_of(test) not in NOT_APPLICABLE],
                     lambda test: check(settings, test))


if __name__ == "__main__":
    sys.exit(main())
