"""Grading and recording what a program does with pins, device registers and the display."""

import re

import pytest

from harness import rvbox
from test_grading import judge, write

# The HiFive1's GPIO: copies pin 2 to pin 5 until pin 3 goes high.
FOLLOW = """# rvbox: machine hifive1
_start: li   t0, 0x10012000
        li   t1, 0x0c
        sw   t1, 4(t0)
        li   t1, 0x20
        sw   t1, 8(t0)
loop:   lw   t1, 0(t0)
        andi t2, t1, 4
        slli t2, t2, 3
        sw   t2, 12(t0)
        andi t1, t1, 8
        beqz t1, loop
done:   j    done
"""
SCRIPT = "1ms pin 2 1\n3ms pin 2 0\n4ms pin 3 1\n"
DOT = "li t0, 0x10010000\nli t1, {}\nsw t1, 20(t0)\n"


def test_pins_and_device_registers_in_a_case(tmp_path):
    near = 'pins-tolerance: 0.1ms\npins: "{}"'.format
    judge(tmp_path, FOLLOW, [
        (near("1ms pin 5 1\\r\\n3000 PIN 5 0"), "pass", ""),
        (near("1200 pin 5 1\\n3ms pin 5 0"), "wrong", "expected 1 at 1200 us +- 100"),
        (near("1ms pin 5 1"), "wrong", "expected no further change"),
        (near("1ms pin 5 1\\n2ms pin 6 1\\n3ms pin 5 0"), "wrong", "pin 6 has no further change"),
        ('pins-in: "2ms pin 3 1"\npins: ""', "pass", ""),
        ("memory 0x10012008: 0x20", "pass", ""), ("memory 0x10012008: 0", "wrong", "+ 32"),
    ], {"defaults": "pins-in: script", "script": SCRIPT})


@pytest.mark.parametrize("case, cause", [
    ('pins: "1ms pin 5"', "line 1 of"), ('exit: 0\npins-in: "soon pin 1 1"', "input script"),
    ("exit: 0\npins-tolerance: 2 weeks", "such as 2ms"), ("bitmap: p.s", "not a PNG"),
])
def test_a_mistake_in_a_lab_grades_nobody(tmp_path, case, cause):
    write(tmp_path, {"x.case": case, "p.s": "nop"})
    result = rvbox("test", "--board", "native", tmp_path)
    assert (result.returncode, result.stdout) == (125, b"") and cause in result.stderr.decode()


def test_a_picture_in_a_case(tmp_path):
    write(tmp_path, {"red.txt": DOT.format(0xff0000), "blue.txt": DOT.format(0xff)})
    for name in ("red", "blue"):
        rvbox("run", f"{name}.txt", "--board", "native", "--bitmap", f"{name}.png",
              "--bitmap-size", "8x4", "--bitmap-unit", "2x2", cwd=tmp_path)
    size = "bitmap-size: 8x4\nbitmap-unit: 2x2\n"
    judge(tmp_path, DOT.format(0xff0000), [
        (size + "bitmap: red.png", "pass", ""),
        (size + "bitmap: blue.png", "wrong", "4 pixels; at x 2, y 2 it is 0xff0000, expected 0x0"),
        ("bitmap: red.png", "wrong", "is 512x256, expected 8x4"),
    ])


def test_a_value_change_dump_has_the_logs_edges(tmp_path):
    write(tmp_path, {"p.s": FOLLOW, "script": SCRIPT})
    for name in ("log", "x.vcd"):
        assert rvbox("run", "p.s", "--board", "native", "--clock", "steps", "--pins-in", "script",
                     "--pins-out", name, cwd=tmp_path).returncode == 0
    dump = (tmp_path / "x.vcd").read_text()
    wire = re.search(r"\$var wire 1 (\S+) pin5 \$end", dump)[1]
    edges = re.findall(rf"#(\d+)\n([01]){wire}\n", dump)
    assert "$timescale 1 us $end" in dump and len(edges) == 2
    assert edges == re.findall(r"(\d+) pin 5 (\d)", (tmp_path / "log").read_text())
