"""Several guests at once: fork, exec and wait, shares, isolation and limits."""

import re
import time

import pytest

from harness import PROMPT, ROOT, Terminal, run_source, rvbox

MACROS = """
.macro call_service (%n)
li a7, %n
ecall
.end_macro
.macro show (%r)
mv a0, %r
call_service (1)
li a0, ' '
call_service (11)
.end_macro
"""
BUSY = "spin: addi t0, t0, 1\nj spin\n"
BOMB = "again: li a7, 220\necall\nj again\n"


@pytest.fixture(scope="module", params=["virt", "pico2"])
def board(request, tmp_path_factory):
    with Terminal(request.param, "--disk", tmp_path_factory.mktemp("disk") / "disk") as terminal:
        for name, source in [("busy.s", BUSY), ("bomb.s", BOMB)]:
            terminal.command("new")
            terminal.paste(source)
            terminal.command(f"save {name}")
        yield terminal


def cpu_times(terminal):
    return [int(ms) for ms in re.findall(r"running +(\d+)", terminal.command("ps"))]


@pytest.mark.parametrize("engine", ["translate", "interpret"])
def test_a_fork_copies_memory_and_wait_gives_the_status(engine):
    result = run_source(MACROS + """
        .data
        shared: .word 5
        status: .word 0
        .text
        call_service (220)
        mv s0, a0
        bnez a0, parent
        lw s1, shared
        show (s1)
        sw zero, shared, t0
        call_service (124)
        call_service (172)
        call_service (93)
parent: la a1, status
        li a2, 0
        call_service (260)
        sub s1, a0, s0
        show (s1)
        lw s1, status
        srli s1, s1, 8
        sub s1, s1, s0
        show (s1)
        lw s1, shared
        show (s1)
        li a0, -1
        call_service (260)
        show (a0)
        """, "--engine", engine)
    assert (result.stdout, result.returncode) == (b"5 0 0 5 -10 ", 0)


def test_a_fault_ends_only_that_process():
    result = run_source(MACROS + """
        call_service (220)
        bnez a0, parent
        sw zero, 0(zero)
parent: addi a1, sp, -4
        li a2, 0
        call_service (260)
        lw s1, -4(sp)
        show (s1)
        """)
    assert (result.stdout, result.returncode) == (b"11 ", 0)
    assert b"ended by that fault" in result.stderr and b"sw zero, 0(zero)" in result.stderr


def test_exec_passes_arguments_and_the_status_and_a_failure_returns(tmp_path):
    (tmp_path / "echo.s").write_text("lw a0, 0(a1)\nli a7, 4\necall\nli a0, 9\nli a7, 93\necall\n")
    (tmp_path / "bad.s").write_text("nonsense\n")
    (tmp_path / "main.s").write_text(MACROS + """
        .data
        none: .string "none.s"
        bad:  .string "bad.s"
        echo: .string "echo.s"
        argv: .word echo, none, 0
        .text
        .macro execute (%path)
        la a0, %path
        la a1, argv
        call_service (221)
        show (a0)
        .end_macro
        execute (none)
        execute (bad)
        execute (echo)
        """)
    result = rvbox("run", "main.s", cwd=tmp_path)
    assert (result.stdout, result.returncode) == (b"-2 -8 none.s", 9)


def test_exec_stays_within_the_allowed_folders(tmp_path):
    (tmp_path / "outside.s").write_text("nop\n")
    (tmp_path / "work").mkdir()
    result = rvbox("run", ROOT / "examples" / "sh.s", stdin="../outside.s\n", cwd=tmp_path / "work")
    assert b"cannot run it" in result.stdout and b"--allow" in result.stderr


def test_a_process_finds_nothing_of_a_dead_one(tmp_path):
    (tmp_path / "secret.s").write_text("li t0, 0x10010000\nli t1, 1234\nsw t1, 0(t0)\n"
                                       "sw t1, -4(sp)\nmv s5, t1\n")
    (tmp_path / "spy.s").write_text("li t0, 0x10010000\nsw zero, 4(t0)\nlw a0, 0(t0)\n"
                                    "lw t1, -4(sp)\nor a0, a0, t1\nor a0, a0, s5\n"
                                    "li a7, 1\necall\n")
    result = rvbox("run", ROOT / "examples" / "sh.s", stdin="secret.s\nspy.s\n", cwd=tmp_path)
    assert (result.stdout, result.returncode) == (b"$ $ 0$ ", 0)


def test_the_step_clock_reaches_a_program_that_exec_starts():
    result = rvbox("run", "--clock", "steps", "--timeout", 1, "sh.s", stdin="blink.s\ncrash.s\n",
                   cwd=ROOT / "examples")
    assert (result.stdout, result.returncode) == (b"$ $ it did not finish\n$ ", 0)


def test_the_step_clock_makes_turns_a_count_of_instructions():
    source = MACROS + """
        call_service (220)
        snez s0, a0
        beqz s0, again
        call_service (5)
 again: li t0, 20000
 delay: addi t0, t0, -1
        bnez t0, delay
        show (s0)
        j again
        """
    for engine in ("translate", "interpret"):
        result = run_source(source, "--clock", "steps", "--max-steps", 400000, "--engine", engine,
                            stdin="1\n")
        assert result.stdout == b"0 0 1 1 0 0 1 1 "


def test_limits_cover_a_fork_bomb():
    result = run_source(BOMB, "--max-steps", 5000)
    assert result.returncode == 124 and b"limit of 16 processes" in result.stderr


def test_busy_processes_get_equal_shares_and_the_prompt_answers(board):
    count = 8 if board.board == "virt" else 4
    for _ in range(count):
        assert "busy.s" in board.command("start busy.s")
    before = cpu_times(board)
    shares = [0]
    while min(shares) < (400 if board.board == "virt" else 700):
        time.sleep(0.5)
        shares = [now - then for now, then in zip(cpu_times(board), before, strict=True)]
    mean = sum(shares) / count
    assert len(shares) == count and all(abs(share - mean) < mean / 10 for share in shares), shares
    board.command("kill " + re.search(r"(\d+) +0 running", board.command("ps"))[1])
    assert len(cpu_times(board)) == count - 1
    board.command("kill all")
    assert cpu_times(board) == []


def test_a_fork_needs_room_only_for_what_the_parent_has_written(board):
    said = board.run(MACROS + """
        li s0, 0x10040000
        li s1, 0x10049000
  fill: sw s0, 0(s0)
        addi s0, s0, 4
        bne s0, s1, fill
        call_service (220)
        bnez a0, end
        lw s1, -4(s1)
        sub s1, s0, s1
        show (s1)
   end: """)
    assert said.startswith("4 ")


def test_ctrl_c_clears_a_fork_bomb(board):
    for start in ["start bomb.s\r", "load bomb.s\rrun\r"]:
        board.send(start)
        board.expect("limit of")
        board.send("\x03")
        board.expect(re.compile(rb"ended \d+ processes|interrupted"))
        board.expect(PROMPT)
        assert cpu_times(board) == []


def test_a_background_reader_waits_for_fg(board):
    board.send("start sum.s\r")
    board.expect("number")
    assert "reading" in board.command("ps")
    board.send("fg\r20\r22\r0\r")
    assert "sum: 42" in board.expect("exited with 0")
    board.expect(PROMPT)


def test_the_example_shell_runs_programs(board):
    board.send("load sh.s\rrun\rhello.s\rnone.s\r\r")
    said = board.expect("exited with 0")
    assert "Hello from rvbox!" in said and "cannot run it\nstatus 127" in said
    board.expect(PROMPT)


def test_hifive1_says_that_it_has_room_for_one():
    with Terminal("hifive1") as terminal:
        assert "more RAM" in terminal.command("start hello.s")
        assert "-11" in terminal.run("li a7, 220\necall\nli a7, 1\necall\n")
