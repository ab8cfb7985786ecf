"""rvbox venus against results recorded from Venus's jar, and the flags that it gained since.

With VENUS_JAR set, the jar is asked again. To record again:
VENUS_JAR=... PYTHONPATH=tests python3 tests/tools/test_venus_command.py
"""

import json
import os
import shlex
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import BUILD, ROOT, TIME_LIMIT

RECORDED = ROOT / "tests" / "data" / "venus" / "recorded.json"
RVBOX = [BUILD / "rvbox", "venus", "--board", "native"]
JAR = ["java", "-jar", os.environ.get("VENUS_JAR")]
EXIT = "li a0 17\nli a1 {}\necall\n".format
SHOW = "li a0 1\necall\n"
FILES = {
    "exit.s": "li a1 42\n" + SHOW + EXIT(3), "zero.s": EXIT(0), "negative.s": EXIT(-2),
    "ten.s": "li a1 42\n" + SHOW + "li a0 10\necall\n", "off.s": "li a0 5\n",
    "spin.s": "l: addi t0 t0 1\nj l\n", "halt.s": "l: j l\n", "bad.s": "nop\nfoo a0\n",
    "smc.s": "la t0 x\nsw zero 0(t0)\nli a0 10\necall\nx: nop\n",
    "unknown.s": "li a0 77\necall\necall\n" + EXIT(4),
    "gap.s": "li t0 0x20000000\nlw a0 0(t0)\n",
    "args.s": "mv s0 a0\nmv s1 a1\nnext: addi s1 s1 4\naddi s0 s0 -1\nblez s0 end\nlw a1 0(s1)\n"
              "li a0 4\necall\nli a0 11\nli a1 124\necall\nj next\nend: li a0 10\necall\n",
    "hook.s": "li a1 1\n#HOOK\nli t0 N\nadd a1 a1 t0\n" + SHOW,
    "sum.s": "or a1 sp gp\n" + SHOW, "uses.s": "jal seven\n" + SHOW + EXIT(0),
    "lib/seven.s": ".globl seven\nseven: li a1 7\nret\n",
    "imports.s": ".import lib/seven.s\njal seven\n" + SHOW + EXIT(1),
}
LINES = [
    "exit.s", "zero.s", "negative.s", "ten.s", "off.s", "spin.s", "bad.s", "absent.s",
    "-ms 99 halt.s",
    "-ms 5 exit.s", "-ms 6 exit.s", "exit.s --maxsteps -1", "-ms 0 exit.s", "-ms 1 off.s",
    "smc.s", "-it smc.s", "smc.s --immutableText", "gap.s", "-ahs gap.s",
    "-n exit.s", "-d exit.s", "--dump ten.s", "args.s", "args.s a 'b c' 3",
    "args.s a -it b -ms 1000 -x", "--def N=5 hook.s", "--def 'N=5;#HOOK=li a1 30' hook.s",
    "--def N hook.s", "-ur sum.s", "uses.s -l lib/seven.s", "imports.s", "--nonesuch exit.s",
    "unknown.s",
]


def write(folder, files):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)


def run(command, line, folder):
    return subprocess.run([*command, *shlex.split(line)], cwd=folder, input="", text=True,
                          capture_output=True, timeout=5 * TIME_LIMIT, check=False)


def outcome(command, line):
    """Standard error has our own wording, but for the jar's two fixed sentences."""
    with tempfile.TemporaryDirectory() as folder:
        write(folder, FILES)
        result = run(command, line, folder)
    return {"status": result.returncode, "stdout": result.stdout,
            "stderr": [each for each in result.stderr.splitlines()
                       if each.startswith(("Venus ran", "Ran for", "Invalid define"))]}


@pytest.mark.parametrize("line", LINES)
def test_as_recorded(line):
    recorded = json.loads(RECORDED.read_text())[line]
    assert outcome(RVBOX, line) == recorded
    assert not JAR[2] or outcome(JAR, line) == recorded


def test_the_calling_convention_and_memcheck(tmp_path):
    call = ".globl f\njal f\n" + EXIT(0) + "f: "
    block = "li a0 0x3cc\nli a6 1\nli a1 8\necall\nsw zero {}(a0)\nli a0 10\necall\n".format
    write(tmp_path, {"good.s": call + "ret", "bad.s": call + "li s0 1\nret",
                     "inside.s": block(4), "past.s": block(8)})
    good, bad = (run(RVBOX, f"-cc {name}", tmp_path) for name in ("good.s", "bad.s"))
    assert (good.returncode, good.stderr) == (0, "Found 0 warnings!")
    assert bad.returncode == 255 and bad.stderr.endswith("Found 2 warnings!")
    assert run(RVBOX, "-mc inside.s", tmp_path).returncode == 0
    assert "past.s:5" in run(RVBOX, "-mc past.s", tmp_path).stderr


def test_coverage_files(tmp_path):
    write(tmp_path, {"p.s": "li t0 2\nl: li t1 0x12345\naddi t0 t0 -1\nbnez t0 l\nj e\nnop\ne:nop"})
    assert run(RVBOX, "p.s -cf lines -jcf json", tmp_path).stderr == ""
    lines = (tmp_path / "lines").read_text().splitlines()
    assert lines[1:4] == ["0x00000004 p.s:2 2", "0x00000008 p.s:2 2", "0x0000000C p.s:3 2"]
    assert json.loads((tmp_path / "json").read_text())["24"] == {"pc": 24, "loc": "p.s:6",
                                                                 "count": 0}


def test_a_program_reaches_its_project_and_no_further(tmp_path):
    def opens(path, first_line=""):
        write(tmp_path, {"project/run/t.s": f'{first_line}\n.data\np: .string "{path}"\n.text\n'
                         "la a1 p\nli a2 0\nli a0 13\necall\nslt a0 zero a0"})
        return run(RVBOX, "-wd project/run t.s", tmp_path).returncode == 1

    write(tmp_path, {"project/src/lib.s": ".data", "project/tests/in": "", "secret": ""})
    assert opens("../tests/in", ".import ../src/lib.s") and not opens("../tests/in")
    assert not opens("../../secret", ".import ../src/lib.s")


if __name__ == "__main__":
    RECORDED.parent.mkdir(exist_ok=True)
    RECORDED.write_text(json.dumps({line: outcome(JAR, line) for line in LINES}, indent=1) + "\n")
