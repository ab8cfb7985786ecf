#!/usr/bin/env python3
"""Runs a list of programs and compares each one's exit status, instruction count and output with
the record. docs/reference/compatibility.md describes the list."""

import argparse
import csv
import hashlib
import sys
from pathlib import Path
from typing import Optional

from runner import argument_parser, check_all, run

Row = dict[str, str]


def name_of(row: Row) -> str:
    return f"{row['repo']}/{row['path']}"


def check(settings: argparse.Namespace, stdin: bytes, row: Row) -> Optional[str]:
    folder = settings.checkouts / row["repo"]
    outcome = run(settings, folder / row["path"], "--allow", str(folder.resolve()), stdin=stdin)
    if outcome.status != int(row["exit"]):
        return f"{name_of(row)}: {outcome.summary()} (recorded: {row['exit']})"
    if hashlib.sha256(outcome.output).hexdigest() != row["stdout_sha256"]:
        return f"{name_of(row)}: other output, ending in {outcome.output[-40:]!r}"
    if outcome.instructions != int(row["instructions"]):
        return f"{name_of(row)}: {outcome.instructions} instructions, not {row['instructions']}"
    if "machine, because" in outcome.messages:
        return f"{name_of(row)}: {outcome.messages.splitlines()[0]}"
    return None


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("list", type=Path, help="the programs and their results, tab-separated")
    parser.add_argument("checkouts", type=Path, help="a folder that holds OWNER/REPO/...")
    parser.add_argument("--stdin", type=Path, help="their input; stdin.txt beside the list")
    settings = parser.parse_args()
    try:
        stdin = (settings.stdin or settings.list.with_name("stdin.txt")).read_bytes()
        lines = settings.list.read_text(encoding="utf-8-sig").splitlines()
    except OSError as error:
        parser.error(str(error))
    rows = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
    chosen = [row for row in rows if settings.only in name_of(row)]
    return check_all(settings, chosen, lambda row: check(settings, stdin, row))


if __name__ == "__main__":
    sys.exit(main())
