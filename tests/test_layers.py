"""The linter for the layers accepts what the architecture allows, and names what it forbids."""

import subprocess
import sys

import pytest

from harness import ROOT


@pytest.mark.parametrize("path, text, complaint", [
    ("apps/vm/a.c", '// Job.\n#include "kernel/limits.h"\n#include "apps/vm/guest.h"', ""),
    ("apps/vm/a.c", '// Job.\n#include "apps/asm/asm.h"', "a.c:2: apps/vm/ may not include"),
    ("kernel/a.c", '// Job.\n#include "apps/isa/isa.h"', "may not include"),
    ("apps/vm/a.c", '// Job.\n#include "tools/text.h"', "outside the layers"),
    ("apps/session/a.c", '// Job.\nvoid f(void) { printf("x"); }', "only apps/ui prints"),
    ("apps/analysis/a.c", '// Job.\nvoid f(void) { fputs("x", out); }', "only apps/ui prints"),
    ("apps/session/a.c", '// As printf(x).\nvoid f(void) { snprintf(a, 9, "puts(x)"); }', ""),
    ("apps/ui/a.c", '// Job.\nvoid f(void) { printf("x"); }', ""),
    ("apps/ui/a.c", "// Job.\nint a[BY_RAM(1, 2, 3)];", "BY_RAM belongs"),
    ("apps/ui/a.c", "int a;", "opens by saying its job"),
])
def test_layers(tmp_path, path, text, complaint):
    (tmp_path / path).parent.mkdir(parents=True)
    (tmp_path / path).write_text(text)
    result = subprocess.run([sys.executable, ROOT / "mk/layers.py", path], cwd=tmp_path,
                            capture_output=True, text=True, check=False)
    assert complaint in result.stderr
    assert result.returncode == bool(complaint)
