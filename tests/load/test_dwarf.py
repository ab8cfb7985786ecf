"""The C lines that the ELF loader reads from DWARF, against GNU addr2line."""

import subprocess
from pathlib import PurePath

import pytest

from harness import CROSS, native

FIRST = """#include "twice.h"
int other(int);
int unused(int x) { return x * 7; }
int _start(int count) {
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += twice(other(i));
#line 900
    return sum;
}
"""


def build(folder, *options):
    (folder / "twice.h").write_text("static inline int twice(int x) {\n  return x ^ x << 1;\n}\n")
    (folder / "first.c").write_text(FIRST)
    (folder / "other.c").write_text("\n\nint other(int x) {\n    return x / 3;\n}\n")
    target = ["-march=rv32imac", "-mabi=ilp32"]
    subprocess.run([CROSS + "gcc", *target, *options, "-ffunction-sections", "-c", "first.c",
                    "other.c"], cwd=folder, check=True)
    subprocess.run([CROSS + "gcc", *target, "-nostdlib", "-Wl,-Ttext=0x80000000,--gc-sections",
                    "first.o", "other.o"], cwd=folder, check=True)
    return folder / "a.out"


def lines_of(program):
    return dict(row.split() for row in native("dwarf", program).splitlines())


@pytest.mark.parametrize("options", [
    "-gdwarf-3 -O0", "-gdwarf-4 -O2", "-gdwarf-5 -O2",
    "-gdwarf-5 -O1 -gno-as-loc-support"])
def test_every_address_has_the_line_that_addr2line_gives(tmp_path, options):
    program = build(tmp_path, *options.split())
    ours = lines_of(program)
    answers = subprocess.run([CROSS + "addr2line", "-e", program, *ours], check=True, text=True,
                             capture_output=True).stdout.splitlines()
    assert list(ours.values()) == [PurePath(answer.split()[0]).name for answer in answers]
    assert {line.split(":")[0] for line in ours.values()} >= {"first.c", "twice.h", "other.c"}


def test_a_damaged_table_is_left_out_and_the_program_still_loads(tmp_path):
    program = build(tmp_path, "-g")
    (tmp_path / "noise").write_bytes(b"\x20\0\0\0\x05\0" + b"\xff" * 40)
    subprocess.run([CROSS + "objcopy", "--update-section", f".debug_line={tmp_path}/noise",
                    program], check=True)
    assert set(lines_of(program).values()) == {"??:0"}
