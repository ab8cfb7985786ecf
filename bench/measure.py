"""Runs rvbox and its peers as whole processes, and measures them."""

import json
import os
import re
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
OUT_OF_STEPS = 124  # rvbox's exit status
TIME_LIMIT = 900

# A command is repeated until it has had this many runs or seconds.
MOST_RUNS = 9
ENOUGH_SECONDS = 3.0


@dataclass(frozen=True)
class Program:
    path: Path
    prints: bytes | None = None  # None: whatever RARS prints
    stdin: bytes = b""
    options: tuple[str, ...] = ()  # that rvbox needs to run it

    @property
    def name(self) -> str:
        return self.path.name


@dataclass(frozen=True)
class Timing:
    seconds: float
    output: bytes


def run(command: Sequence[str | Path], stdin: bytes = b"", status: int = 0,
        **environment: str) -> Timing:
    start = time.perf_counter()
    result = subprocess.run(command, input=stdin, capture_output=True, timeout=TIME_LIMIT,
                            cwd=SCRATCH, env={**os.environ, **environment})
    seconds = time.perf_counter() - start
    if result.returncode != status:
        raise SystemExit(f"{' '.join(map(str, command))} ended with status {result.returncode}:\n"
                         f"{result.stderr.decode(errors='replace')[-2000:]}")
    return Timing(seconds, result.stdout)


def median_run(command: Sequence[str | Path], stdin: bytes = b"") -> Timing:
    runs: list[Timing] = []
    while len(runs) < MOST_RUNS and sum(each.seconds for each in runs) < ENOUGH_SECONDS:
        runs.append(run(command, stdin))
    return Timing(statistics.median(each.seconds for each in runs), runs[0].output)


def side_by_side(*commands: Sequence[str | Path]) -> list[Timing]:
    """The median run of each. They take turns, so that a change in the machine's speed hits all."""
    rounds: list[list[Timing]] = []
    while len(rounds) < 3 or (len(rounds) < 3 * MOST_RUNS and
                              sum(each.seconds for one in rounds for each in one) < ENOUGH_SECONDS):
        rounds.append([run(command) for command in commands])
    return [Timing(statistics.median(each.seconds for each in runs), runs[0].output)
            for runs in zip(*rounds)]


@cache
def rars(program: Program) -> Timing | None:
    """None without RARS_JAR, and for an executable, which RARS cannot load."""
    jar = os.environ.get("RARS_JAR")
    if not jar or program.path.suffix != ".s":
        return None
    return median_run(["java", "-jar", ROOT / jar, "nc", "me", program.path], program.stdin)


def check_output(program: Program, output: bytes) -> None:
    reference = rars(program) if program.prints is None else None
    expected = reference.output if reference else program.prints
    if expected is not None and output != expected:
        raise SystemExit(f"{program.name} printed {output[:200]!r}, not {expected[:200]!r}")


def rvbox_run(program: Program, *options: str | Path) -> list[str | Path]:
    return [RVBOX, "run", "--max-steps", "0", *program.options, *options, program.path]


def seconds(program: Program, *options: str) -> float:
    timing = median_run(rvbox_run(program, *options), program.stdin)
    check_output(program, timing.output)
    return timing.seconds


@cache
def counts(program: Program, *options: str, steps: int = 0) -> tuple[int, int]:
    """The guest's instructions, and the firmware's while it ran: to its end, or for some steps."""
    report = SCRATCH / "report.json"
    limit = ("--max-steps", str(steps)) if steps else ()
    timing = run(rvbox_run(program, "--count", "--json", report, *options, *limit), program.stdin,
                 OUT_OF_STEPS if steps else 0)
    if program.prints is not None and not steps:
        check_output(program, timing.output)
    values = json.loads(report.read_text())
    return values["instructions"], values["firmware_instructions"]


def cost(program: Program, *options: str, steps: int = 0) -> float:
    guest, firmware = counts(program, *options, steps=steps)
    return firmware / guest


def count_at_prompt(path: Path, *commands: str) -> float:
    """The firmware's instructions in a run at the prompt, after some commands. With this option,
    QEMU's clock advances one nanosecond for each."""
    typed = "".join(f"{command}\n" for command in (*commands, "run")).encode()
    said = run([RVBOX, "console", path], typed, RVBOX_QEMU_ARGS="-icount shift=0").output
    ended = re.search(rb"exited with 0 after \d+ instructions in ([\d.]+) ms", said)
    if not ended:
        raise SystemExit(f"{path.name} did not run to its end: {said[-300:]!r}")
    return float(ended[1]) * 1e6
