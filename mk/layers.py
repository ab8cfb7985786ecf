#!/usr/bin/env python3
"""Checks the rules of docs/internals/architecture.md that a compiler cannot: a folder includes only
from its own layer and those before it, only apps/ui prints, only the limits header chooses by RAM,
and every file opens by saying its job.

    mk/layers.py FILE...
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Optional

LAYERS = ("drivers/", "kernel/", "apps/isa/", "apps/program/", "apps/vm/", "apps/asm/",
          "apps/load/", "apps/machines/", "apps/session/", "apps/analysis/", "apps/ui/")
LIMITS_HEADER = "kernel/limits.h"

INCLUDE = re.compile(r'\s*#\s*include\s+"([^"]+)"')
PRINTING = re.compile(r"\b(?:v?f?printf|f?puts|f?putc|putchar|fwrite|console_put|shell_\w+)\s*\("
                      r"|\bstdout\b|\bstderr\b")
COMMENT_OR_LITERAL = re.compile(r'''//.*|/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*\'''')


def layer_of(path: str) -> Optional[int]:
    return next((index for index, layer in enumerate(LAYERS) if path.startswith(layer)), None)


def include_problem(path: str, included: str) -> Optional[str]:
    own, other = layer_of(path), layer_of(included)
    if own is None:
        return None
    if other is None or ".." in included:
        is_generated = included.startswith("build/") or "/" not in included
        return None if is_generated else f"{included} is outside the layers"
    return f"{LAYERS[own]} may not include {included}" if other > own else None


def line_problem(path: str, line: str) -> Optional[str]:
    if include := INCLUDE.match(line):
        return include_problem(path, include[1])
    code = COMMENT_OR_LITERAL.sub("", line)
    if path.startswith("apps/") and not path.startswith("apps/ui/") and PRINTING.search(code):
        return "only apps/ui prints; give a value or an event"
    if "BY_RAM" in code and path != LIMITS_HEADER:
        return "BY_RAM belongs in kernel/limits.h"
    return None


def problems(path: str) -> Iterator[str]:
    lines = Path(path).read_text(encoding="utf-8").splitlines()
    if not lines or not lines[0].startswith(("//", "/*")):
        yield f"{path}:1: a file opens by saying its job"
    for number, line in enumerate(lines, 1):
        if problem := line_problem(path, line):
            yield f"{path}:{number}: {problem}"


def main() -> int:
    found = [problem for path in sys.argv[1:] for problem in problems(path)]
    for problem in found:
        print(problem, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
