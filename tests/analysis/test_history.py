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
top: addi s4, s4, 1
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


def random_program(rng):
    return PRELUDE + "".join(random_line(rng) + "\n" for _ in range(90)) + ENDING


def state(terminal):
    text = "".join(terminal.command(command) for command in STATE)
    return re.sub(r"\btimeh? +\w+", "", text)


def load(terminal, source):
    terminal.command("new")
    terminal.paste(source)


@pytest.mark.parametrize("board, seed, longest", [("virt", 1, 3000), ("virt", 2, 40),
                                                  ("hifive1", 4, 20)])
def test_steps_and_back_restore_everything(board, seed, longest):
    rng = random.Random(seed)
    with Terminal(board) as terminal:
        load(terminal, random_program(rng))
        before = state(terminal)
        for _ in range(3):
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


def executed(terminal):
    return int(terminal.command("print instret").split()[2])


def assert_back_meets_stepping(terminal, distances):
    """Going back from here passes through the states that single steps from the start reach."""
    states = {}
    for distance in distances:
        terminal.command(f"backi {distance}")
        states[executed(terminal)] = state(terminal)
    terminal.command("delete")
    terminal.command("reset")
    for count, expected in sorted(states.items()):
        while (missing := count - executed(terminal)) > 0:
            terminal.command(f"stepi {missing}")
        if state(terminal) != expected:
            terminal.command("stepi")  # into a trap handler, which takes no instruction
        assert state(terminal) == expected


@pytest.mark.parametrize("seed", [5, 6])
def test_a_recorded_run_can_be_undone_to_any_point(terminal, seed):
    rng = random.Random(seed)
    load(terminal, random_program(rng))
    terminal.command("break top if s4 == 40")
    terminal.command("run")
    assert_back_meets_stepping(terminal, [rng.randrange(21, 900) for _ in range(4)])


@pytest.mark.parametrize("ticks", [30, 2000], ids=["recorded", "leaping"])
def test_going_back_across_timer_interrupts(terminal, ticks):
    terminal.command("clock steps")
    load(terminal, """.data\narea: .space 64\n.text
        main: la t0, tick\ncsrw mtvec, t0\nli s0, 0x02004000\nsw zero, 4(s0)\nsw zero, 0(s0)
        li t0, 0x80\ncsrw mie, t0\ncsrsi mstatus, 8
        loop: addi s1, s1, 1\nsw s1, area, t1\nj loop
        tick: lw t2, 0(s0)\naddi t2, t2, 50\nsw t2, 0(s0)\nadd s2, s2, s1\naddi s4, s4, 1\nmret
        """)
    terminal.command(f"break tick if s4 == {ticks}")
    terminal.command("run")
    before = state(terminal)
    assert "then a trap" in terminal.command("backi")
    terminal.command("stepi")
    assert state(terminal) == before
    assert_back_meets_stepping(terminal, [23, 51, 29, 333])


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


def test_input_is_replayed(terminal):
    count_to(terminal, 7)
    assert "start of the program" in terminal.command("reverse")
    assert terminal.command("continue").startswith("7\n")


def test_a_short_history_says_so():
    with Terminal("hifive1") as terminal:
        count_to(terminal, 5000)
        assert "needs more RAM" in terminal.command("back 9000")
        assert "error" in terminal.command("continue")
        assert "s1 = 5000 " in terminal.command("print s1")
        terminal.run("main: jal f\nf: addi sp, sp, -4\nsw ra, 0(sp)\njal f\n")
        assert "history on" in terminal.command("backtrace")
        for command in ("history on", "reset", "run"):
            terminal.command(command)
        assert "#7  f (a0 = 0) at line 4\n... " in terminal.command("backtrace")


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


@pytest.mark.parametrize("seed", [7, 8])
def test_a_leap_can_be_undone_to_any_point(terminal, seed):
    """The run is long enough to leave recording for the translator."""
    rng = random.Random(seed)
    load(terminal, random_program(rng))
    terminal.command("break top if s4 == 250")
    terminal.command("run")
    assert executed(terminal) > 30000
    assert_back_meets_stepping(terminal, [1, rng.randrange(21, 900), 15000, 9000])


TIMED = """main: li s0, 200000
jal spin
li a7, 30
ecall
mv s2, a0
li s0, 200000
jal spin
done: nop
spin: addi s1, s1, 1
sw s1, 0(gp)
bne s1, s0, spin
li s1, 0
ret
"""


def value(terminal, expression):
    return int(terminal.command(f"print {expression}").split()[2])


def test_going_back_through_leaps_that_a_replay_could_not_repeat(terminal):
    load(terminal, TIMED)
    terminal.command("break done")
    terminal.command("run")
    time = value(terminal, "s2")
    assert "undone:" in terminal.command("back 3") and value(terminal, "s1") == 200000
    terminal.command("break spin if s1 == 123456")
    assert "breakpoint 2" in terminal.command("reverse")
    assert (value(terminal, "*gp"), value(terminal, "s2")) == (123456, time)
    assert "#1  main at line 7" in terminal.command("backtrace")
    assert "do not go back" in terminal.command("reverse")
    assert (value(terminal, "*gp"), value(terminal, "s2")) == (123456, 0)
    assert "#1  main at line 2" in terminal.command("backtrace")
    assert "start of the program" in terminal.command("reverse")


@pytest.mark.parametrize("board", ["virt", "hifive1"])
def test_next_and_finish_leap_over_a_long_call(board):
    with Terminal(board) as terminal:
        terminal.paste(TIMED.replace("200000", "20000"))
        assert "=>    3 |" in terminal.command("next 2")
        assert "=>   13 |" in terminal.command("back")
        terminal.command("until 9")
        assert "=>    8 |" in terminal.command("finish") and executed(terminal) == 120013


def test_a_profile_counts_each_instruction_once_however_often_it_is_undone(terminal):
    terminal.command("profile on")
    load(terminal, TIMED.replace("200000", "20000").replace("a7, 30", "a7, 41"))
    for command in ("break done", "until 3", "back 50", "continue", "back 5", "continue"):
        terminal.command(command)
    assert re.search(r" 40000 +\d+\.\d% +40000 +9 \|", terminal.command("profile"))


@pytest.mark.parametrize("condition, count", [
    ("*gp == 30000", 30000), ("*(sp-4+4) < 0 || s1 > 29000", 29001), ("*gp >= s0", 199999),
    ("s1 - 7 > 30000 && *gp % 10 == 0", 30010), ("(s1 > 40000) == 0 && s1 / 20000", 20000),
    ("s1 < 0 && 1 || s1 == 25000", 25000), ("*0x10008000 + 1 == 31000", 30999),
    ("*gp == -1 || *sp == 7 || s1 == 26000", 26000), ("27000 < *gp", 27001),
    ("*gp % 28000 == 0", 28000), ("(*gp & 0x6000) == 0x6000", 0x6000),
    ("*gp - 29000 > *sp", 29001), ("s1 * s1 > 0 && (s1 == -1 || *gp == 30000)", 30000),
    ("s1 == -1 || s1 + s1 == 62000", 31000)])
def test_a_condition_is_the_same_at_full_speed(terminal, condition, count):
    load(terminal, TIMED.replace("s0, 200000", "s0, 199999"))
    terminal.command(f"break 11 if {condition}")
    terminal.command("run")
    assert value(terminal, "s1") == count


# Each folds what it takes from outside into s1, and stores that at each turn, counted by s4.
FOLD = ("slli t1, s1, 5\nsub s1, t1, s1\nadd s1, s1, t0\n"
        "sw s1, 0(s0)\naddi s0, s0, 4\naddi s4, s4, 1\n")
TICKING = """la t0, tick\ncsrw mtvec, t0\nli s8, 0x02004000\nli s9, 0x0200bff8\nsw zero, 4(s8)
sw zero, 0(s8)\nli t0, 0x80\ncsrw mie, t0\ncsrsi mstatus, 8\nj top
tick: lw s2, 0(s9)\naddi s2, s2, 300\nsw s2, 0(s8)\nadd s3, s3, s4\nmret
"""
FILE = """.data\nname: .string "f"\nbyte: .word 0\n.text
la a0, name\nli a1, 1\nli a7, 1024\necall\nmv s2, a0\nli a1, 0x400000\nli a2, 64\nli a7, 64
1: mv a0, s2\necall\naddi s3, s3, 1\nli t0, 400\nblt s3, t0, 1b\nmv a0, s2\nli a7, 57\necall
la a0, name\nli a1, 0\nli a7, 1024\necall\nmv s2, a0
"""
OUTSIDE = {
    "calendar": ("", "csrr t0, time"),
    "time service": ("", "li a7, 30\necall\nmv t0, a0"),
    "mtime": ("li s9, 0x0200bff8\n", "lw t0, 0(s9)"),
    "interrupts": (TICKING, "lw t0, 0(s9)\nadd t0, t0, s3"),
    "wfi": (TICKING, "andi t0, s4, 127\nbnez t0, 1f\nwfi\n1: add t0, s2, s3"),
    "file": (FILE, "mv a0, s2\nla a1, byte\nli a2, 1\nli a7, 63\necall\nlw t0, byte"),
    "keyboard": ("li s9, 0xffff0000\n", "lw t0, 0(s9)\nadd t0, t0, s4"),
}


@pytest.mark.parametrize("kind", OUTSIDE)
def test_going_back_repeats_what_came_from_outside(tmp_path, kind):
    """Any earlier turn has the sum that it had the first time."""
    before, turn = OUTSIDE[kind]
    turns = [19990, 15000, 9001, 3000]
    with Terminal("virt", "--disk", tmp_path / "disk") as terminal:
        load(terminal, f"li a0, 90000\nli a7, 9\necall\nmv s0, a0\nmv s5, a0\n{before}"
                       f"top: {turn}\n{FOLD}again: j top\n")
        terminal.command("break again if s4 == 20000")
        terminal.command("run")
        sums = [value(terminal, f"*(s5+{4 * (turn - 1)})") for turn in turns]
        for turn, first_time in zip(turns, sums):
            terminal.command(f"break again if s4 == {turn}")
            assert "breakpoint 1" in terminal.command("reverse")
            assert (value(terminal, "s4"), value(terminal, "s1")) == (turn, first_time)
        assert "start of the program" in terminal.command("delete") + terminal.command("reverse")


def test_a_key_is_read_again_after_going_back(terminal):
    load(terminal, """li s9, 0xffff0000\nli s5, 50000\npoll: addi s4, s4, 1\nbne s4, s5, 1f
        li a0, '?'\nli a7, 11\necall\n1: lw t0, 0(s9)\nbeqz t0, poll\nlw s1, 4(s9)\ndone: nop\n""")
    terminal.command("break done")
    terminal.send("run\r")
    terminal.expect("?")
    terminal.send("k")
    terminal.expect("rvbox> ")
    terminal.command("back 60000")
    assert value(terminal, "s1") == 0 < value(terminal, "s4")
    assert "breakpoint 1" in terminal.command("continue") and value(terminal, "s1") == ord("k")


@pytest.mark.parametrize("limit", ["timeout 20", "max-steps 50000", "max-output 20000"])
def test_a_run_that_reached_a_limit_can_be_undone(terminal, limit):
    load(terminal, "li a7, 11\nli a0, 46\nloop: addi s1, s1, 1\necall\nj loop\n")
    terminal.command(f"option {limit}")
    terminal.command("history on")
    assert "limit" in terminal.command("run")
    count = executed(terminal)
    assert "error" not in terminal.command("backi 30") and executed(terminal) == max(count - 30, 0)
