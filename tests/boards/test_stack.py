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


@pytest.mark.parametrize("tool", ["history on", "timing sifive7", "check on", "profile on"])
@pytest.mark.parametrize("move", ["continue", "next", "until done"])
def test_the_hosts_console_debugs_a_program_that_reads_and_prints(tmp_path, tool, move):
    (tmp_path / "deep.s").write_text(DEEP)
    with pexpect.spawn(str(BUILD / "rvbox"), ["console", "--board", "hifive1", "deep.s"],
                       cwd=tmp_path, timeout=TIME_LIMIT) as person:
        person.delaybeforesend = None
        for typed, answer in ((b"", PROMPT), (f"{tool}\r", PROMPT), (f"{move}\r", b"4.9E-3240.0?"),
                              ("2.\x1b[D7\x7f5\r", b"\n2.5"), (b"", PROMPT),
                              ("backtrace\r", PROMPT)):
            person.send(typed)
            person.expect_exact(answer)
            assert b"fault" not in person.before and b"RAM" not in person.before
