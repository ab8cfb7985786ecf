"""The debugger's commands at the prompt, and the docs that quote them."""

import random
import re
import subprocess

import pytest

from harness import CROSS, ROOT, Terminal, rvbox

SQUARES = (ROOT / "tests/data/debug/squares.s").read_text()


@pytest.fixture(scope="module", params=["virt", "hifive1"])
def board(request):
    with Terminal(request.param) as terminal:
        yield terminal


@pytest.fixture
def ask(board):
    """Types commands at a fresh squares.s, and gives the last answer with its spaces squeezed."""
    board.command("new")
    board.paste(SQUARES)
    return lambda *lines: re.sub(" +", " ", [board.command(line) for line in lines][-1])


def line_of(said):
    return int(re.search(r"^=> *(\d+) \|", said, re.M)[1])


def test_a_step_shows_the_line_its_instructions_and_its_time(ask):
    assert re.fullmatch(r" 7 \| main: la s0, table\n"
                        r" 0x00400000 auipc s0, 0xfc10 s0: 0 -> 0x10010000\n"
                        r" 0x00400004 addi s0, s0, 8 s0: 0x10010000 -> 0x10010008\n"
                        r"=> 8 \| li s1, 0\n\(2 instructions in \d+ us\)\n", ask("step"))
    assert line_of(ask("")) == 9
    assert "[0x7fffeff8]: 0 -> 0x00400018" in ask("step 5")


def test_next_finish_and_until(ask):
    assert line_of(ask("next 5")) == 12
    assert line_of(ask("until times")) == 35
    assert ask("backtrace") == ("#0 times (a0 = 1) at line 35\n#1 square (a0 = 1) at line 30\n"
                                "#2 main at line 11\n")
    assert "#1 square\n" in ask("stack") and "4(sp) 0x00400018 fill+8, line 12" in ask("stack")
    assert [line_of(ask("finish")) for _ in range(2)] == [31, 12]
    assert "not inside a call" in ask("finish")
    assert ask("continue").startswith("sum: 285\nexited with 0")
    assert "has ended" in ask("step")


@pytest.mark.parametrize("place", ["square", "27", "26", "0x00400054", "fill+68"])
def test_breakpoints_by_label_line_and_address(ask, place):
    assert ask(f"break {place}", "run") == ("breakpoint 1 at 0x00400054 <square>\n"
                                            "=> 27 | square: addi sp, sp, -8\n")


@pytest.mark.parametrize("condition", ["a0 == 7", "s1>=7", "a0 > 6 && s1 < 8", "*(s0-4) == 36"])
def test_conditions(ask, condition):
    ask(f"break square if {condition}", "run")
    assert ask("print a0").startswith("a0 = 7 ")


def test_breakpoints_outlive_reset_and_edit_but_not_the_program(ask):
    assert line_of(ask("break main", "break 18", "run")) == 7
    assert line_of(ask("run")) == 18
    assert line_of(ask("edit 9 li s2, 100000", "delete 1", "run")) == 18
    assert "error" in ask("edit 8 frob") and line_of(ask("reset", "run")) == 18
    assert "sum: 100285" in ask("continue")
    assert ask("new", "break") == "no breakpoints or watchpoints\n"


def test_points_follow_their_lines_and_labels(ask):
    ask("break 18", "break 13", "watch table+36", "run", "watch 0(s0)")
    ask("insert 3 .space 64")
    assert "breakpoint 2 is deleted: its line was removed" in ask("remove 14")
    assert ask("break") == ("breakpoint 1 at 0x0040002c <fill+28>, line 18\n"
                            "watchpoint 3 on 0x1001006c <table+36>, 4 bytes\n"
                            "watchpoint 4 on 0x10010048 <table>, 4 bytes\n")


def test_gdbs_spellings(ask):
    ask("break square", "c", "c", "c", "ni", "si")
    assert ask("p/t $a0") == "$a0 = 2 0x00000002 0b10\n"
    assert ask("x/2dw table+4") == "0x1001000c: 1 0 table+4\n"
    assert ask("x/s title") == '0x10010000: "sum: "\n'
    assert "=> 29 | add" in ask("x/i $pc")
    assert ask("bt").startswith("#0 square (a0 = 2)")


def test_device_registers_have_names(terminal):
    terminal.command("machine pico2")
    terminal.paste("li t0, 0xd0000000\nli t1, 4\nsw t1, 0x18(t0)\nlw t0, 0x10(t0)\n")
    said = terminal.command("step 4")
    assert "SIO.GPIO_OUT_SET <- 0x4" in said and "-> 4, from SIO.GPIO_OUT\n" in said
    assert terminal.command("mem 0xd0000010 1") == "0xd0000010: 0x00000004  SIO.GPIO_OUT\n"
    terminal.command("back 2")
    assert "0x00000000  SIO.GPIO_OUT" in terminal.command("mem 0xd0000010 1")


CRASH_C = """int *nowhere;
int get(int n) {
    return nowhere[n];
}
int main(void) {
    return get(1) + 1;
}
"""


def test_c_lines(tmp_path):
    (tmp_path / "crash.c").write_text(CRASH_C)
    subprocess.run([CROSS + "gcc", "-march=rv32im", "-mabi=ilp32", "-g", "-S", "crash.c"],
                   cwd=tmp_path, check=True)
    result = rvbox("console", "crash.s", cwd=tmp_path,
                   stdin="break crash.c:3\nrun\nbacktrace\ncontinue\nprofile\n")
    said = (result.stdout + result.stderr).decode()
    assert re.search(r"breakpoint 1 at 0x\w+ <get\+\d+>, crash.c:3\n", said)
    assert "#0  get (a0 = 1) at crash.c:3\n" in said and " at crash.c:6\n" in said
    assert re.search(r"crash.c:3:.* error: load from", said)
    assert re.search(r"% +1   crash.c:6\n", said)


def test_watchpoints_in_both_directions(ask):
    assert "<table+36>: 0 -> 81\n 12 | sw a0, 0(s0)" in ask("watch table+36", "run")
    said = ask("delete", "watch s2 if s2 < 200", "reverse")
    assert "watchpoint 1 on s2: 140 -> 204" in said and line_of(said) == 13
    assert "<table+13>" not in ask("delete", "reset", "watch table+13 byte", "run")


def test_two_watchpoints_of_which_one_is_at_address_0(terminal):
    terminal.command("option map data-at-zero")
    terminal.paste(".data\nfirst: .space 64\nlast: .word 0\n"
                   ".text\nnop\nnop\nsw sp, 0(zero)\nnop\nnop\n")
    for command in ("watch first", "watch last"):
        terminal.command(command)
    assert "=>    8 |" in terminal.command("run")


def test_an_exit_made_at_a_breakpoint_is_an_exit(ask):
    assert ask("break 18", "run", "do li a7, 10", "do ecall").startswith("exited with 0")


def test_memory_formats(ask):
    ask("run")
    assert ask("mem table 4") == "0x10010008: 0x00000000 0x00000001 0x00000004 0x00000009 table\n"
    assert ask("mem table + 32 2 ints") == "0x10010028: 64 81 table+32\n"
    assert ask("mem title bytes 5") == "0x10010000: 73 75 6d 3a 20 sum: \n"
    assert ask("mem title string") == '0x10010000: "sum: "\n'
    assert ask("mem ratio float") == "0x10010030: 1.5 ratio\n"
    assert "no memory at 0x80000000" in ask("mem 0x7ffffffc 2")


def test_set_and_do_can_be_undone(ask):
    before = ask("regs") + ask("mem title")
    assert ask("set a0 = table + 4") == "a0: 0 -> 0x1001000c\n"
    assert ask("set title 'S' byte", "mem title string") == '0x10010000: "Sum: "\n'
    assert "2.5" in ask("set fa0 1.25 double", "do fadd.d fa0, fa0, fa0", "regs fa0")
    assert ask("set mscratch 9", "regs mscratch") == "mscratch 0x00000009\n"
    assert ask("do li a7, 36", "do ecall").startswith("268501004")
    assert line_of(ask("do j square")) == 27
    assert ask("back 8", "regs") + ask("mem title") == before


def test_list_symbols_trace_and_profile(ask):
    assert ask("break 11", "list fill 3") == ("0x0040000c 00000913 9 | li s2, 0\n"
                                              "0x00400010 00900533 10 | fill: mv a0, s1\n"
                                              "0x00400014 040000ef * 11 | jal square\n")
    assert ask("symbols ta") == "0x10010008 data table\n"
    traced = ask("delete", "trace on", "run")
    assert len(re.findall(r"^ 0x0040", traced, re.M)) == 183 and traced.count("not taken") == 1
    said = ask("trace off", "run", "profile all")
    assert " 70 38.5% 10 square\n" in said and " 10 5.5% 10 35 | times:" in said


@pytest.mark.parametrize("line", [
    "step -1", "step 0", "back x", "break nowhere", "break 999", "break title", "break other.s:3",
    "break main if", "break main if zork", "watch 0", "watch pc", "delete 9", "until", "print",
    "print 1 +", "print *0", "mem 0", "mem title 0", "set zero 1", "set a0", "set fa0 x",
    "set *0 1", "set pc title", "set misa", "do frob", "do lw t0, 0(zero)", "edit 999 nop",
    "regs x32", "list zork", "explain 0xffffffff", "explain frob", "check maybe", "trace 2"])
def test_a_bad_command_is_refused_and_changes_nothing(board, line):
    if "main" not in board.command("symbols"):
        board.paste(SQUARES)
    before = board.command("regs")
    assert "error" in board.command(line)
    assert board.command("regs") == before


def test_a_full_board_works_or_says_that_it_needs_more_ram():
    with Terminal("hifive1") as terminal:
        terminal.paste("".join(f"l{i}: li a0, 1\n" + "addi a0, a0, 2\n" * 9
                               for i in range(100)))
        for command, answer in [("step", "a0: 0 -> 1"), ("back", "a0: 1 -> 0"),
                                ("list", "addi a0, a0, 2"), ("run", "exited with 0 after 1000 "),
                                ("regs", "a0   0x00000013")]:
            assert answer in terminal.command(command)
        for command, answer in [("profile", "1000 100.0%"), ("check", "check is on")]:
            said = terminal.command(command)
            assert answer in said or "more RAM" in said, said


def test_explain_agrees_with_itself(terminal):
    """The fields' bits make up the word, and the heading assembles back to it."""
    rng, explained = random.Random(6), 0
    for opcode in [0x03, 0x13, 0x23, 0x33, 0x37, 0x43, 0x53, 0x63, 0x67, 0x6f] * 8:
        word = rng.getrandbits(32) & ~0x7f & rng.choice([~0, 0x01ffafff]) | opcode
        said = terminal.command(f"explain 0x{word:08x}")
        if "is not an instruction" not in said:
            explained += 1
            assert re.sub(r"[| ]", "", said.splitlines()[5]) == f"{word:032b}"
            assert terminal.command("explain " + said.splitlines()[0]) == said
    assert explained > 40


def test_slips_of_the_hand_are_understood(ask):
    assert ask("explain b50533") == ask("explain 0x00b50533")
    assert "a CSR cannot be watched" in ask("watch mstatus")
    assert "exited" not in ask("do j main") and line_of(ask("step")) == 8


def test_explain_from_the_host():
    result = rvbox("explain", "beq a0, a1, -20")
    assert result.returncode == 0 and b"B-type" in result.stdout and b"0xfeb506e3" in result.stdout
    assert rvbox("explain", "addi a0, a0, 5000").returncode == 122


def test_next_and_finish_in_a_recursion(board):
    board.command("new")
    board.paste((ROOT / "bench/fib.s").read_text().replace("a0, 30", "a0, 12"))
    for command in ("break 17 if s0 == 10", "run", "delete", "next"):
        said = board.command(command)
    assert line_of(said) == 18 and board.command("print a0").startswith("a0 = 34 ")
    assert [board.command("finish").split()[4] for _ in range(3)] == ["55", "89", "144"]


def test_a_second_file(tmp_path):
    (tmp_path / "main.s").write_text("jal f\nli a7, 10\necall\n")
    (tmp_path / "lib.s").write_text(".globl f\nf: nop\nret\n")
    result = rvbox("console", "main.s", "lib.s", stdin="break lib.s:3\nrun\nbacktrace\n",
                   cwd=tmp_path)
    assert b"=> lib.s:3 | ret\n#0  f (a0 = 0) at lib.s:3\n" in result.stdout + result.stderr


def test_piped_commands():
    result = rvbox("console", ROOT / "tests/data/debug/squares.s",
                   stdin="break 18\nrun\nprint s2\nback 3\ncontinue\ncontinue\n")
    assert b"s2 = 285 " in result.stdout + result.stderr and b"sum: 285" in result.stdout


def without_times(text):
    return re.sub(r"in [\d.]+ [um]s", "in no time", text)


def test_the_tutorial(each_terminal):
    text = (ROOT / "docs/guide/tutorial.md").read_text()
    assert (ROOT / "examples/crash.s").read_text() in text
    each_terminal.paste((ROOT / "examples/crash.s").read_text())
    exchanges = re.findall(r"^rvbox> (.*)\n((?:(?!rvbox> |```).*\n)*)", text, re.M)
    assert len(exchanges) > 8
    for command, answer in exchanges:
        assert without_times(each_terminal.command(command)) == without_times(answer)
