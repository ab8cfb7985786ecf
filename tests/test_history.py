"""Going backwards: the undo log, and the replay of a run that kept none."""

import random
import re

import pytest

from harness import Terminal

REGISTERS = ["t0", "t1", "t2", "a0", "a1", "a2", "s1", "s2"]
PRELUDE = """.data
area: .space 64
.text
main: la s0, area
la t0, handler
csrw mtvec, t0
li s3, 0xffff0010
addi sp, sp, -32
top:
"""
ENDING = """j top
leaf: addi sp, sp, -4
sw ra, 0(sp)
jal inner
lw ra, 0(sp)
addi sp, sp, 4
inner: ret
handler: csrr t6, mepc
addi t6, t6, 4
csrw mepc, t6
mret
"""
STATE = ["regs all", "mem area 64 bytes", "mem 0x7fffefd0 12", "mem 0xffff0010 1", "backtrace"]


def random_line(rng):
    d, s, t = rng.choices(REGISTERS, k=3)
    f, g = (f"f{rng.randrange(4)}" for _ in range(2))
    word = f"{4 * rng.randrange(6)}({rng.choice(['s0', 'sp'])})"
    return rng.choice([
        f"li {d}, {rng.randrange(-2**31, 2**31)}",
        f"{rng.choice(['add', 'mul', 'xor', 'div', 'sll'])} {d}, {s}, {t}",
        f"sb {s}, {rng.randrange(64)}(s0)", f"sh {s}, {2 * rng.randrange(32)}(s0)",
        f"sw {s}, {word}", f"lw {d}, {word}", f"fsd {f}, {word}", f"fld {f}, {word}",
        f"fcvt.d.w {f}, {s}", f"fdiv.d {f}, {f}, {g}", f"fcvt.w.d {d}, {f}",
        f"amoadd.w {d}, {s}, (s0)", f"lr.w {d}, (s0)", f"sc.w {d}, {s}, (s0)",
        f"csrrw {d}, mscratch, {s}", "csrw fflags, zero", "jal leaf", "lw t0, 1(s0)",
        f"sb {s}, 0(s3)", f"blt {s}, {t}, 1f\naddi {d}, {d}, 1\n1:",
        "li a0, 8\nli a7, 9\necall",
        f"li a0, 0\nli a1, {rng.randrange(99)}\nli a7, 40\necall\nli a7, 41\necall",
    ])


def state(terminal):
    text = "".join(terminal.command(command) for command in STATE)
    return re.sub(r"\btimeh? +\w+", "", text)


def load(terminal, source):
    terminal.command("new")
    terminal.paste(source)


@pytest.mark.parametrize("board, seed, longest", [("virt", 1, 3000), ("virt", 2, 300),
                                                  ("virt", 3, 30), ("hifive1", 4, 20)])
def test_steps_and_back_restore_everything(board, seed, longest):
    rng = random.Random(seed)
    with Terminal(board) as terminal:
        load(terminal, PRELUDE + "".join(random_line(rng) + "\n" for _ in range(90)) + ENDING)
        before = state(terminal)
        for _ in range(6):
            count, unit = rng.randint(1, longest), rng.choice(["", "i"])
            forwards, backwards = f"step{unit} {count}", f"back{unit} {count}"
            terminal.command(forwards)
            after = state(terminal)
            assert after != before
            terminal.command(backwards)
            assert state(terminal) == before
            terminal.command(forwards)
            assert state(terminal) == after
            terminal.command("step")
            before = state(terminal)


COUNTING = """main: li a7, 5
ecall
mv s0, a0
li a7, 1
ecall
loop: addi s1, s1, 1
bne s1, s0, loop
jal f
f: lw t0, 0(zero)
"""


def count_to(terminal, number):
    load(terminal, COUNTING)
    terminal.send(f"run\r{number}\r")
    assert "error" in terminal.expect("rvbox> ")


def test_a_million_steps_are_held_after_a_plain_run(terminal):
    count_to(terminal, 3000000)
    assert "3000000" not in terminal.command("back 1000001")
    assert "s1 = 2500000 " in terminal.command("print s1")
    assert "#0  f (a0 = 0x002dc6c0) at line 9\n#1  main at line 8" in (
        terminal.command("continue") + terminal.command("backtrace"))


def test_input_is_replayed(each_terminal):
    count_to(each_terminal, 7)
    assert "start of the program" in each_terminal.command("reverse")
    assert each_terminal.command("continue").startswith("7\n")


def test_a_short_history_says_so():
    with Terminal("hifive1") as terminal:
        count_to(terminal, 5000)
        assert "needs more RAM" in terminal.command("back 9000")
        assert "error" in terminal.command("continue")
        assert "s1 = 5000 " in terminal.command("print s1")


def test_a_run_that_cannot_repeat_is_not_replayed(terminal):
    assert "error" in terminal.run("li a7, 30\necall\nlw t0, 0(zero)\n")
    registers = terminal.command("regs")
    for command in ("back", "backtrace", "profile"):
        assert "cannot be repeated: it used the time" in terminal.command(command)
    assert terminal.command("regs") == registers
    terminal.command("history on")
    terminal.command("run")
    assert "do not go back" in terminal.command("back")
    assert "a0 = 0 " in terminal.command("print a0")


def test_an_interrupted_run_can_be_undone(terminal):
    load(terminal, "main: jal spin\nspin: li a7, 11\nli a0, '!'\necall\n"
                   "loop: addi s1, s1, 1\nj loop\n")
    terminal.send("run\r")
    terminal.expect("!")
    terminal.send("\x03")
    terminal.expect("rvbox> ")
    count = int(terminal.command("print s1").split()[2])
    assert "!" not in terminal.command("back 200")
    assert f"s1 = {count - 100} " in terminal.command("print s1")
