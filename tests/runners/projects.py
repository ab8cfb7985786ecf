#!/usr/bin/env python3
"""Runs whole projects that were written for other tools, and compares each with its record.
docs/reference/compatibility.md describes the list."""

import argparse
import hashlib
import json
import struct
import sys
import tempfile
import threading
import zlib
from collections import defaultdict
from pathlib import Path
from typing import Any, Optional

from runner import Outcome, argument_parser, check_all, run_in

Row = dict[str, Any]

STEPS = 20_000_000
STATUS_LIMIT = 124
FAILURES = (122, 123, 125)

# The rows of one repository may write the same file.
repository_locks: dict[str, threading.Lock] = defaultdict(threading.Lock)


def name_of(row: Row) -> str:
    return f"{row['machine']} {row['repo']}/{Path(row['cwd'], row['files'][0])}"


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def is_blank(picture: Path) -> bool:
    """Whether a PNG file is missing, or all its rows of pixels are black."""
    data = picture.read_bytes() if picture.exists() else b""
    compressed, at = b"", 8
    while at < len(data):
        size, kind = struct.unpack_from(">I4s", data, at)
        compressed += data[at + 8:at + 8 + size] if kind == b"IDAT" else b""
        at += size + 12
    if not compressed:
        return True
    rows, height = zlib.decompress(compressed), struct.unpack_from(">I", data, 20)[0]
    stride = len(rows) // height  # each row starts with the number of its filter
    return not any(any(rows[top + 1:top + stride]) for top in range(0, len(rows), stride))


def compare_results(row: Row, root: Path, outcome: Outcome) -> Optional[str]:
    if outcome.status in FAILURES if row["exit"] is None else outcome.status != row["exit"]:
        return f"{outcome.summary()} (recorded: {row['exit']})"
    if sha256(outcome.output) != row["stdout_sha256"]:
        return f"status {outcome.status} and other output, ending in {outcome.output[-40:]!r}"
    for name, digest in row.get("files_sha256", {}).items():
        if not (root / name).exists() or sha256((root / name).read_bytes()) != digest:
            return f"status {outcome.status}, but {name} is missing or different"
    return None


def judge_endless(row: Row, outcome: Outcome, picture: Path) -> Optional[str]:
    if outcome.status in FAILURES:
        return outcome.summary()
    if outcome.status == STATUS_LIMIT and (outcome.instructions or 0) < STEPS:
        return f"stopped after {outcome.instructions} steps: {outcome.summary()}"
    return "its display is blank" if row.get("draws") and is_blank(picture) else None


def check(settings: argparse.Namespace, pictures: Path, row: Row) -> Optional[str]:
    root = (settings.checkouts / row["repo"]).resolve()
    if not root.is_dir():
        return f"{name_of(row)}: there is no {root}"
    picture = pictures.resolve() / f"{root.name}-{Path(row['files'][0]).stem}.png"
    options = [] if settings.auto else ["--machine", row["machine"]]
    if row["machine"] in ("venus", "fpgrars"):
        options += ["--allow", str(root)]
    if "stdout_sha256" not in row:
        options += ["--clock", "steps", "--max-steps", str(STEPS), "--bitmap", str(picture)]
    with repository_locks[row["repo"]]:
        for name in row.get("files_sha256", {}):
            (root / name).unlink(missing_ok=True)
        outcome = run_in(settings, root / row["cwd"], [*options, *row["files"], "--", *row["args"]],
                         row["stdin"].encode())
        complaint = (compare_results(row, root, outcome) if "stdout_sha256" in row
                     else judge_endless(row, outcome, picture))
    if complaint and settings.auto:
        complaint += " (names --machine)" if "--machine" in outcome.messages else ""
    return complaint and f"{name_of(row)}: {complaint}"


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("list", type=Path, help="the runs and their results, a JSON object a line")
    parser.add_argument("checkouts", type=Path, help="a folder that holds OWNER/REPO/...")
    parser.add_argument("--auto", action="store_true", help="let rvbox choose the machine")
    parser.add_argument("--pictures", type=Path, metavar="DIR", help="keep each display there")
    settings = parser.parse_args()
    try:
        lines = settings.list.read_text(encoding="utf-8-sig").splitlines()
        rows = [json.loads(line) for line in lines if line.strip()]
    except (OSError, ValueError) as error:
        parser.error(str(error))
    chosen = [row for row in rows if settings.only in name_of(row)]
    with tempfile.TemporaryDirectory() as scratch:
        pictures = settings.pictures or Path(scratch)
        pictures.mkdir(parents=True, exist_ok=True)
        return check_all(settings, chosen, lambda row: check(settings, pictures, row))


if __name__ == "__main__":
    sys.exit(main())
