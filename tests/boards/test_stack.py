"""The deepest calls that the small board makes. It has no room for a stack with much to spare."""

import pexpect
import pytest

from harness import BUILD, PROMPT, TIME_LIMIT

# Each part is what goes deepest in its own way: the sandbox's stack, or the kernel's beside it.
DEEP = """.data
name: .string "out"
tiny: .double 4.9e-324
.text
main: jal work
done: li a7, 10
ecall
work: la t0, tiny
fld fa0, 0(t0)
fmadd.d fa0, fa0, fa0, fa0
li a7, 3
ecall
fcvt.s.d fa0, fa0
li a7, 2
ecall
la a0, name
li a1, 1
li a7, 1024
ecall
la a1, name
li a2, 3
li a7, 64
ecall
li a0, '?'
li a7, 11
ecall
li a7, 7
ecall
li a7, 3
ecall
ret
"""


TYPED_NUMBER = "2.\x1b[D7\x7f5\r"


def converse(folder, source, exchanges, *options):
    """Types each text at the host's console, and waits for the answer beside it."""
    (folder / "deep.s").write_text(source)
    arguments = ["console", "--board", "hifive1", *options, "deep.s"]
    with pexpect.spawn(str(BUILD / "rvbox"), arguments, cwd=folder, timeout=TIME_LIMIT) as person:
        person.delaybeforesend = None
        for typed, answer in (("", PROMPT), *exchanges):
            person.send(typed)
            person.expect_exact(answer)
            assert b"fault" not in person.before and b"RAM" not in person.before


@pytest.mark.parametrize("tool", ["history on", "timing sifive7", "check on", "profile on"])
@pytest.mark.parametrize("move", ["continue", "next", "until done"])
def test_the_hosts_console_debugs_a_program_that_reads_and_prints(tmp_path, tool, move):
    converse(tmp_path, DEEP, [(f"{tool}\r", PROMPT), (f"{move}\r", b"4.9E-3240.0?"),
                              (TYPED_NUMBER, b"\n2.5"), ("", PROMPT), ("backtrace\r", PROMPT)])


@pytest.mark.parametrize("command, shown, key", [("view", b"main", "r"), ("edit", b"Exit", "\x12")])
def test_a_full_screen_runs_that_program(tmp_path, command, shown, key):
    converse(tmp_path, DEEP, [(f"{command}\r", shown), (key, b"0.0?"), (TYPED_NUMBER, b"exited")])


@pytest.mark.parametrize("tool", ["history on", "timing sifive7"])
def test_ripes_prints_a_float(tmp_path, tool):
    source = "li a0, 1\nli a7, 2\necall\n"
    converse(tmp_path, source, [(f"{tool}\r", PROMPT), ("run\r", b"e-45")], "--machine", "ripes")


@pytest.mark.parametrize("opening", ["edit\r", "view\re"])
def test_the_editor_assembles_a_deep_mistake(tmp_path, opening):
    line = ".if " + "(1 + " * 7 + "t9" + ")" * 7 + "\r"
    converse(tmp_path, "nop\n", [(opening, b"Exit"), (line + "\x12", b"t9'")])
