"""Input that must arrive whole: across fork and exec, through a paste, and as arguments."""

import pytest

from harness import PROMPT, ROOT, run_source, rvbox

# Adds up the numbers that it reads until a 0, in s0.
ADD_UP = "more: li a7, 5\necall\nadd s0, s0, a0\nli a7, 124\nmv s1, a0\necall\nbnez s1, more\n"
PRINT_SUM = "mv a0, s0\nli a7, 1\necall\nli a0, ' '\nli a7, 11\necall\n"
COLOURED = ('.data\ns: .string "\x1b[31mred\x1b[H\x1b[A\x07\x15\x1b"\n'
            ".text\nla a0, s\nli a7, 4\necall\n")


@pytest.mark.parametrize("board", ["virt", "pico2"])
def test_a_shell_and_its_children_share_piped_input(board):
    result = rvbox("run", "--board", board, "sh.s", cwd=ROOT / "examples",
                   stdin="sum.s\r\n3\r\n4\r\n0\r\nsum.s\n5\n0\n\n")
    assert result.returncode == 0, result.stderr
    assert b"sum: 7\n" in result.stdout and b"sum: 5\n" in result.stdout


def test_a_parent_and_a_child_that_both_read_get_each_line_once():
    numbers = "".join(f"{number}\n" for number in range(1, 9001))
    result = run_source("li a7, 220\necall\n" + ADD_UP + PRINT_SUM, stdin=numbers + "0\n0\n")
    sums = [int(word) for word in result.stdout.split()]
    assert len(sums) == 2 and min(sums) > 0 and sum(sums) == 9000 * 9001 // 2


def test_a_piped_console_fails_if_any_command_did():
    assert rvbox("console", stdin="rm nothere\nls\n").returncode == 125
    assert rvbox("console", stdin="addi a0\nrun\nnop\nrun\n").returncode == 122
    assert rvbox("console", stdin="lw a0, 0(zero)\nrun\nls\n").returncode == 0


@pytest.mark.parametrize("before, after", [("", ""), ("paste\n", "\x04"),
                                           ("\x1b[200~", "\x1b[201~")])
def test_control_bytes_in_a_pasted_string_are_kept(terminal, before, after):
    terminal.send(before + COLOURED + after + "run\n")
    assert "\n\x1b[31mred\x1b[H\x1b[A\x07\x15\x1b\nexited" in terminal.expect("exited")
    terminal.expect(PROMPT)


def test_control_bytes_reach_a_program_through_a_piped_console():
    echo = "li a0, 0x10010000\nli a1, 99\nli a7, 8\necall\nli a7, 4\necall\n"
    result = rvbox("console", stdin=COLOURED + echo + "run\n\x1b[1mx\x7f\x1b\n")
    assert b"\x1b[31mred\x1b[H\x1b[A\x07\x15\x1b\x1b[1mx\x7f\x1b\n" in result.stdout


def test_a_long_argument_arrives_or_meets_a_named_limit(tmp_path):
    (tmp_path / "echo.s").write_text("lw a0, 0(a1)\nli a7, 4\necall\n")
    assert rvbox("run", "echo.s", "--", "x" * 5000, cwd=tmp_path).stdout == b"x" * 5000
    for size in (9000, 20000):
        result = rvbox("run", "echo.s", "--", "x" * size, cwd=tmp_path)
        assert result.returncode == 125 and b"arguments, of 8192 bytes in all" in result.stderr


def test_a_timeout_can_count_waiting_alone():
    script = "option timeout 1\noption timeout-counts waiting\noption engine interpret\n{}run\n"
    busy = rvbox("console", stdin=script.format("li t0, 2000000\nl: addi t0, t0, -1\nbnez t0, l\n"))
    assert b"exited with 0" in busy.stdout
    asleep = rvbox("console", stdin=script.format("li a0, 9000\nli a7, 32\necall\nnop\n"))
    assert b"time limit of 1 ms" in asleep.stdout
