"""What the runners share: their options, one run of the host command, and the summary."""

import argparse
import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Optional, TypeVar

RVBOX = Path(__file__).resolve().parents[2] / "build" / "rvbox"
SECONDS_EACH = 60

Item = TypeVar("Item")


@dataclass
class Outcome:
    status: int
    instructions: Optional[int]
    output: bytes
    messages: str

    def summary(self) -> str:
        """The exit status, and the line that best says why."""
        lines = self.messages.splitlines()
        reasons = [line for line in lines if "error" in line or "fault" in line] or lines or [""]
        return f"exit status {self.status} {reasons[0]}".rstrip()


def argument_parser(description: Optional[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--board", default="virt")
    parser.add_argument("--engine", default="translate", choices=("interpret", "translate"))
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="emulators at once")
    parser.add_argument("--only", default="", metavar="TEXT", help="names that contain TEXT")
    return parser


def run_in(settings: argparse.Namespace, folder: Path, arguments: Sequence[str],
           stdin: bytes = b"") -> Outcome:
    """One `rvbox run` with those arguments, in that folder."""
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "report.json")
        result = subprocess.run(
            [str(RVBOX), "run", "--board", settings.board, "--engine", settings.engine, "--timeout",
             str(SECONDS_EACH), "--json", str(report), *arguments],
            input=stdin, capture_output=True, cwd=folder, check=False)
        count = json.loads(report.read_text()).get("instructions") if report.exists() else None
    return Outcome(result.returncode, count, result.stdout, result.stderr.decode(errors="replace"))


def run(settings: argparse.Namespace, source: Path, *options: str, stdin: bytes = b"") -> Outcome:
    """Runs in an empty folder, which takes any file that the program writes."""
    with tempfile.TemporaryDirectory() as folder:
        return run_in(settings, Path(folder), [*options, str(source.resolve())], stdin)


def check_all(settings: argparse.Namespace, items: Sequence[Item],
              check: Callable[[Item], Optional[str]]) -> int:
    """Prints each complaint that `check` makes, then the score. Returns an exit status."""
    passed = 0
    with ThreadPoolExecutor(settings.jobs) as pool:
        for complaint in pool.map(check, items):
            if complaint:
                print("FAIL", complaint, flush=True)
            else:
                passed += 1
    print(f"{passed} of {len(items)} passed on {settings.board}, engine {settings.engine}")
    return 0 if items and passed == len(items) else 1
