"""Runs rvbox and RARS as whole processes, and measures them."""

import json
import os
import statistics
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
SCRATCH = BUILD / "bench"
RVBOX = BUILD / "rvbox"
TIME_LIMIT = 900

# A command is repeated until it has had this many runs or seconds.
MOST_RUNS = 9
ENOUGH_SECONDS = 3.0


@dataclass(frozen=True)
class Program:
    path: Path
    prints: bytes | None = None  # None: whatever RARS prints
    stdin: bytes = b""

    @property
    def name(self) -> str:
        return self.path.name


@dataclass(frozen=True)
class Timing:
    seconds: float
    output: bytes


def run(command: Sequence[str | Path], stdin: bytes = b"") -> Timing:
    start = time.perf_counter()
    result = subprocess.run(command, input=stdin, capture_output=True, timeout=TIME_LIMIT)
    seconds = time.perf_counter() - start
    if result.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, command))} ended with status {result.returncode}:\n"
                         f"{result.stderr.decode(errors='replace')[-2000:]}")
    return Timing(seconds, result.stdout)


def median_run(command: Sequence[str | Path], stdin: bytes = b"") -> Timing:
    runs: list[Timing] = []
    while len(runs) < MOST_RUNS and sum(each.seconds for each in runs) < ENOUGH_SECONDS:
        runs.append(run(command, stdin))
    return Timing(statistics.median(each.seconds for each in runs), runs[0].output)


@cache
def rars(program: Program) -> Timing | None:
    """None without RARS_JAR, and for an executable, which RARS cannot load."""
    jar = os.environ.get("RARS_JAR")
    if not jar or program.path.suffix != ".s":
        return None
    return median_run(["java", "-jar", jar, "nc", "me", program.path], program.stdin)


def check_output(program: Program, output: bytes) -> None:
    reference = rars(program) if program.prints is None else None
    expected = reference.output if reference else program.prints
    if expected is not None and output != expected:
        raise SystemExit(f"{program.name} printed {output[:200]!r}, not {expected[:200]!r}")


def seconds(program: Program, *options: str) -> float:
    timing = median_run([RVBOX, "run", *options, program.path], program.stdin)
    check_output(program, timing.output)
    return timing.seconds


def counts(program: Program, *options: str) -> tuple[int, int]:
    """The guest's instructions, and the firmware's while it ran."""
    report = SCRATCH / "report.json"
    timing = run([RVBOX, "run", "--count", "--json", report, *options, program.path], program.stdin)
    check_output(program, timing.output)
    values = json.loads(report.read_text())
    return values["instructions"], values["firmware_instructions"]


def cost(program: Program, *options: str) -> float:
    guest, firmware = counts(program, *options)
    return firmware / guest
