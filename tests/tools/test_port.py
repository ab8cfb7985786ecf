"""--port, on a pseudo-terminal: boards that chatter, reset, are busy or vanish, and bad cables."""

import json
import random
import signal
import subprocess
import time
import threading

import pytest
import serial

from cable import Cable
from harness import BOARDS, BUILD, CASES, ROOT, TIME_LIMIT, rvbox

PROGRAM = CASES / "course-compiler.s"
EXPECTED = (CASES / "course-compiler.out").read_bytes()
SHOUT = """
        li   s0, 3
next:   li   a7, 5
        ecall
        slli a0, a0, 1
        li   a7, 1
        ecall
        addi s0, s0, -1
        bnez s0, next
        li   a0, 7
        li   a7, 93
        ecall
"""


@pytest.fixture(scope="module")
def cable():
    with Cable() as plugged:
        yield plugged


def start_flood(port, folder):
    (folder / "flood.s").write_text("li a0, 'x'\nli a7, 11\nloop: ecall\nj loop\n")
    process = subprocess.Popen([BUILD / "rvbox", "run", "--port", port, folder / "flood.s"],
                               stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                               stderr=subprocess.PIPE)
    assert process.stdout.read(1) == b"x"
    return process


@pytest.mark.parametrize("board", BOARDS)
def test_run_asm_console_and_test_on_each_board(board):
    assignment = ROOT / "examples" / "assignment"
    with Cable(board) as cable:
        assert rvbox("run", "--port", cable.port, PROGRAM).stdout == EXPECTED
        words = rvbox("asm", "--port", cable.port, "-", stdin="addi a0, zero, 1\n").stdout
        assert words == b"00100513\n"
        assert board.encode() in rvbox("console", "--port", cable.port, stdin="info\n").stdout
        graded = rvbox("test", "--port", cable.port, assignment,
                       assignment / "submissions/correct.s")
        assert (graded.returncode, graded.stdout[:8]) == (0, b"PASS 5/5")


def test_a_board_that_resets_on_open_and_chatters(cable):
    cable.deaf = True
    cable.chatter(b"Bench Clock Reset Complete\r\nATE0-->\x1c\xff\x00\x1d\x1cw\r\nOK\r\n")
    threading.Timer(0.5, setattr, (cable, "deaf", False)).start()
    assert rvbox("run", "--port", cable.port, PROGRAM).stdout == EXPECTED


def test_a_port_in_use_is_refused_and_a_busy_board_is_regained(cable, tmp_path):
    with start_flood(cable.port, tmp_path) as earlier:
        refused = rvbox("run", "--port", cable.port, PROGRAM)
        earlier.kill()
    assert refused.returncode == 125 and b"other program" in refused.stderr
    assert rvbox("run", "--port", cable.port, PROGRAM).stdout == EXPECTED


def test_the_board_is_left_at_its_prompt(cable):
    assert rvbox("run", "--port", cable.port, PROGRAM).stdout == EXPECTED
    with serial.Serial(cable.port, timeout=TIME_LIMIT) as terminal:
        terminal.write(b"info\r")
        assert terminal.read_until(b"PMP").endswith(b"PMP")


def test_an_unplugged_cable(tmp_path):
    with Cable() as cable, start_flood(cable.port, tmp_path) as process:
        cable.unplug()
        assert b"unplugged" in process.communicate(timeout=30)[1]
        assert process.returncode == 125


def test_what_is_not_a_port(tmp_path):
    (tmp_path / "file").write_text("kept")
    for name, cause in (("absent", b"plugged in"), ("file", b"not a serial port")):
        result = rvbox("run", "--port", tmp_path / name, PROGRAM)
        assert result.returncode == 125 and cause in result.stderr
    assert (tmp_path / "file").read_text() == "kept"


def test_a_spoilt_byte_never_gives_a_wrong_result(cable, tmp_path):
    def run():
        result = rvbox("run", "--port", cable.port, "--json", "report", "shout.s",
                       stdin="1\n20\n300\n", cwd=tmp_path)
        return result.returncode, result.stdout, json.loads((tmp_path / "report").read_text())

    (tmp_path / "shout.s").write_text(SHOUT)
    before = dict(cable.carried)
    *clean, clean_report = run()
    assert clean == [7, b"240600"]
    sizes = {way: cable.carried[way] - before[way] for way in before}
    chance, failures = random.Random(7), 0
    for _ in range(24):
        way = chance.choice(("up", "down"))
        cable.spoil(way, chance.randrange(sizes[way]), chance.choice((0, chance.randrange(1, 256))))
        status, output, report = run()
        failures += status == 125
        if status == 125:
            assert clean[1].startswith(output) and report["status"] == "failed"
        else:
            assert [status, output] == clean and report["registers"] == clean_report["registers"]
    cable.fault = None
    assert failures >= 12 and run()[0] == 7


@pytest.mark.parametrize("way", ["up", "down"])
def test_grading_retries_over_a_bad_cable(cable, way):
    assignment = ROOT / "examples" / "assignment"
    cable.spoil(way, 1000, 0x55)
    result = rvbox("test", "--port", cable.port, assignment, assignment / "submissions/correct.s")
    assert cable.carried[way] > cable.fault[1]
    assert (result.returncode, result.stdout[:8]) == (0, b"PASS 5/5")


def test_a_stalled_host_is_sent_no_more_than_a_terminal_holds(tmp_path):
    (tmp_path / "slow.s").write_text("loop: li a0, 0x1e\nli a7, 11\necall\n"
                                     "li a0, 1\nli a7, 32\necall\nj loop\n")
    with Cable("hifive1") as cable, subprocess.Popen(
            [BUILD / "rvbox", "run", "--port", cable.port, tmp_path / "slow.s"],
            stdout=subprocess.PIPE) as process:
        process.stdout.read(1)
        process.send_signal(signal.SIGSTOP)
        before, last = cable.carried["up"], None
        while last != cable.carried["up"]:
            last = cable.carried["up"]
            time.sleep(0.3)
        process.kill()
    assert last - before < 4096
