"""`rvbox rars` against RARS 1.6: live if RARS_JAR is set, and always against its recorded results.

To record again: RARS_JAR=... python3 tests/tools/test_rars_command.py
"""

import hashlib
import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import BUILD, ROOT, TIME_LIMIT, rars_jar, rvbox

PROGRAMS = ROOT / "tests" / "data" / "rars"
RECORDED = PROGRAMS / "recorded.json"
FORMATS = ("HexText", "BinaryText", "AsciiText", "Binary", "HEX", "SegmentWindow")
STATE = "t0 x12 fp ft0 f1 fcsr instret 0x10010000-0x10010010 4194304-4194304"
LINES = [
    "tour.s", "tour.s me ic", "tour.s a", "TOUR.S", "tour.s SM IC s0 ME", "tour.s s0 me",
    *(f"tour.s me {notation} {STATE}" for notation in ("hex", "dec", "ascii", "b dec")),
    "tour.s me 0-4 0x7fffeffc-0x7ffff000 0x00500000-0x00500000 0xffff0010-0xffff0010 x99",
    "tour.s 3 ic t0", "tour.s 0x12 ic", "tour.s 19 ic", "tour.s 20 ic me", "tour.s 0 -1 ic me",
    "smc.s np ae7", "writes.s ic", "breaks.s np", "typo.s", "typo.s ae2 se3 me",
    "tour.s me mc CompactDataAtZero sp gp ic 0-8 dump .text HexText t dump .data HexText d",
    "tour.s me mc CompactTextAtZero sp gp ic 0x2000-0x2008 dump .text HexText t",
    "tour.s me mc Default sp", "tour.s me mc Other", "tour.s pc 1-4 8-4", "tour.s dump .text",
    "tour.s " + " ".join(f"dump {segment} {form} {segment[1]}{form}"
                         for segment in (".text", ".data") for form in FORMATS),
    "tour.s a dump .data HexText d dump 0x400004-0x40000c HexText r",
    "breaks.s dump .data HexText d dump .bss HexText b dump .text X x dump .text HEX no/where",
    "breaks.s ic t0", "breaks.s 2 ic", "breaks.s 3", "halts.s 50 ic t0",
    *("faults.s se4 ic pa" + " x" * count for count in range(8)),
    "services.s se2", "services.s se2 pa x", "services.s se2 pa x x",
    "smc.s smc dec a0", "echo.s me dec a0 pa first --second ic",
    "project/start.s p a0", "project/start.s project/helper.asm a0 ic", "project/start.s ae1",
]


def outcome(command, line):
    """All that a command line does, less the wording of assembly errors, which is our own."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        shutil.copytree(PROGRAMS, folder, dirs_exist_ok=True)
        before = set(folder.iterdir())
        result = subprocess.run([*command, "nc", *line.split()], input="12\n", cwd=folder,
                                capture_output=True, text=True, timeout=TIME_LIMIT, check=False)
        files = {path.name: hashlib.sha256(path.read_bytes()).hexdigest()[:16]
                 for path in sorted(set(folder.iterdir()) - before)}

    def tidy(text):
        return re.sub(r" column \d+: .*", ": ...", text.replace(str(folder), ""))

    return {"status": result.returncode, "stdout": tidy(result.stdout),
            "stderr": tidy(result.stderr), "files": files}


def outcome_in_rars(line):
    return outcome(["java", "-jar", Path(rars_jar()).resolve()], line)


@pytest.mark.parametrize("line", LINES)
def test_as_recorded(line):
    assert outcome([BUILD / "rvbox", "rars"], line) == json.loads(RECORDED.read_text())[line]


@pytest.mark.skipif(not rars_jar(), reason="needs RARS_JAR")
def test_the_record_is_what_rars_does():
    assert {line: outcome_in_rars(line) for line in LINES} == json.loads(RECORDED.read_text())


def test_a_branch_to_itself_is_never_a_success(tmp_path):
    (tmp_path / "p.s").write_text("li t0, 1\nloop: bnez t0, loop\n")
    assert b"maximum step limit 100 reached" in rvbox("rars", tmp_path / "p.s", 100).stdout
    assert rvbox("rars", tmp_path / "p.s").returncode == 124


def test_the_banner_has_two_lines_as_in_rars():
    lines = rvbox("rars", PROGRAMS / "tour.s").stdout.split(b"\n")
    assert b"RARS 1.6" in lines[0] and lines[1:3] == [b"", b"hi"]


@pytest.mark.parametrize("words, cause", [(["rv64"], b"32-bit"), (["g"], b"graphical")])
def test_refusals(words, cause):
    result = rvbox("rars", *words, PROGRAMS / "tour.s")
    assert result.returncode == 125 and cause in result.stderr


if __name__ == "__main__":
    outcomes = {line: outcome_in_rars(line) for line in LINES}
    RECORDED.write_text(json.dumps(outcomes, indent=1) + "\n")
