"""The prompt keeps the text: slips cost nothing, and every change can be listed and undone."""

import collections
import random
import re
import time

import pexpect
import pytest

from harness import BUILD, PROMPT, TIME_LIMIT, Terminal, rvbox

PRINT_7 = "li a0, 7\nli a7, 1\necall\n"
COUNTER = """.data
pad: .word 0
count: .word 0
.text
main: la s0, count
li t0, 5
sw t0, 0(s0)
jal show
li a7, 10
ecall
show: lw a0, 0(s0)
li a7, 1
ecall
ret
"""
FORTY_LINES = "".join(f"        addi s0, s0, {n:<4}  # add one more number\n" for n in range(36))
FORTY_LINES += "        mv   a0, s0\n        li   a7, 1\n        ecall\ndone:   nop\n"
A_PERSONS_PAUSE = 0.05


@pytest.fixture
def board(each_terminal):
    each_terminal.command("new")
    return each_terminal


def type_line(terminal, line):
    """Types the two halves of a line with a pause between them."""
    half = len(line) // 2
    terminal.send(line[:half])
    time.sleep(A_PERSONS_PAUSE)
    terminal.send(line[half:] + "\r")
    terminal.expect(line + "\r\n")
    return terminal.expect(PROMPT)[:-len(PROMPT)]


def listed(terminal):
    return "".join(line + "\n" for line in re.findall(r"\d \| (.*)", terminal.command("list")))


def test_a_text_with_errors_can_be_listed_and_mended(board):
    assert "2 errors" in board.paste("li a0, 7\nlii a7, 1\nfrob\necall\n")
    assert listed(board) == "li a0, 7\nlii a7, 1\nfrob\necall\n"
    assert "unknown instruction 'lii'" in board.command("view")
    assert "1 error to mend" in type_line(board, "edit 2 li a7, 1")
    assert "removed 1 line" in type_line(board, "remove 3")
    type_line(board, "insert 2 addi a0, a0, 1")
    assert board.command("run").startswith("8\n")
    board.command("undo")
    assert board.command("run").startswith("7\n")
    board.command("redo")
    assert board.command("run").startswith("8\n")


def test_a_bad_edit_changes_nothing(board):
    board.paste(PRINT_7)
    for line, words in [("edit 2 li a7", "    2 | li a7\n"), ("insert 1 frob", "unknown"),
                        ("edit 4 nop", "no line 4"), ("remove 2-9", "no line 9"),
                        ("remove 3-2", "which line"), ("edit lib.s:1 nop", "not a file"),
                        ("load nothere.s", "no such file")]:
        assert words in board.command(line)
    assert listed(board) == PRINT_7


def test_stray_lines_leave_a_debugging_session_alone(board):
    board.paste(COUNTER)
    board.command("break show")
    board.command("run")
    assert "#1  main" in type_line(board, "bt")
    assert "0x00000005" in type_line(board, "x count 1")
    for line in ("clear", "addi a0", "nop", ".wrod 3", "q"):
        assert "nothing changed" in type_line(board, line)
        assert "t0 = 5" in type_line(board, "p t0")
    for line in ("edit 6 li t0", "insert 6 frob", "load nothere.s"):
        assert "error" in type_line(board, line)
        assert "t0 = 5" in type_line(board, "p t0")
    for line in ("s", "n", "si"):
        assert "=>" in type_line(board, line)
    assert "exited with 0" in type_line(board, "c")
    assert listed(board) == COUNTER


def test_a_typo_in_a_typed_program_costs_only_that_line(board):
    for line in ("li a0, 6", "j over", "addi a0, a0,", "list", "li a0, 0", "over: addi a0, a0, 1",
                 "lii a7, 1", "li a7, 1", "ecall"):
        said = type_line(board, line)
        assert ("refused" in said) == (line in ("addi a0, a0,", "lii a7, 1")), said
    assert board.command("run").startswith("7\n")


def test_two_typed_lines_begin_a_new_program(board):
    board.run(COUNTER)
    assert "nothing changed yet" in type_line(board, "li a0, 7")
    assert "a new program begins" in type_line(board, "li a7, 1")
    type_line(board, "ecall")
    assert board.command("run").startswith("7\n")


@pytest.mark.parametrize("pause", [0, 0.3])
def test_the_rest_of_an_answer_is_not_source(board, pause):
    source = "li a7, 12\necall\nli a7, 1\necall\n"
    board.paste(source)
    board.send("run\ry")
    time.sleep(pause)
    board.send("es\r")
    assert "121" in board.expect("did not read the rest of that line")
    board.expect(PROMPT)
    assert listed(board) == source


def test_a_paste_is_announced_and_can_be_undone(board):
    board.run(COUNTER)
    board.send(PRINT_7 + "run\n")
    assert board.expect("exited").count("a new program begins; undo") == 1
    board.expect(PROMPT)
    board.command("undo")
    assert listed(board) == COUNTER
    assert "undo brings back" in board.command("new")
    board.command("undo")
    assert board.command("run").startswith("5\n")


def test_points_stay_with_their_lines_and_expressions(board):
    board.paste(COUNTER)
    for line in ("break 12", "watch count", "edit 2 pad: .word 0, 0, 0", "insert 6 nop",
                 "remove 2", "undo"):
        assert "error" not in board.command(line)
    assert "<count>: 0 -> 5" in board.command("run")
    assert re.search(r"=> +13 \| li a7, 1", board.command("continue"))


@pytest.mark.parametrize("slip", ["new", "load hello.s", "load hello.s nothere.s"])
def test_points_come_back_with_their_program(board, slip):
    board.paste(COUNTER)
    for line in ("break 12 if t0 == 5", "watch count", "watch t1", "delete 2"):
        board.command(line)
    points = board.command("break")
    if "error" not in board.command(slip):
        assert "no breakpoints" in board.command("break")
        for line in ("undo", "redo", "undo"):
            board.command(line)
    assert board.command("break") == points and listed(board) == COUNTER
    assert "breakpoint 1" in board.command("run")


def test_points_follow_a_change_of_machine(terminal):
    terminal.paste(COUNTER)
    for line in ("break 12", "watch count", "machine venus"):
        terminal.command(line)
    assert "<count>: 0 -> 5" in terminal.command("run")
    assert re.search(r"=> +12 ", terminal.command("continue"))


@pytest.mark.parametrize("line", ["edit 3 again: addi s0", "insert 9 .wrod 3", "edit 5 twice a0"])
def test_a_refused_edit_keeps_the_guest_and_its_history_on_hifive1(line):
    with Terminal("hifive1") as terminal:
        terminal.paste(FORTY_LINES + ".macro twice\nnop\n.end_macro\n")
        terminal.command("step 5")
        assert "left as it was" in terminal.command(line)
        assert "s0 = 10 " in terminal.command("p s0")
        terminal.command("back 2")
        assert "s0 = 3 " in terminal.command("p s0")


def test_a_copied_command_in_brackets_is_a_command(terminal):
    terminal.run(PRINT_7)
    terminal.send("\x1b[200~print a0\x1b[201~")
    time.sleep(A_PERSONS_PAUSE)
    terminal.send("\r")
    terminal.expect("a0 = 7")


def test_hifive1_keeps_forty_lines_through_anything_and_says_when_text_does_not_fit():
    with Terminal("hifive1") as terminal:
        assert terminal.run(FORTY_LINES).startswith("630\n")
        terminal.command("edit 40 done: addi sp, sp, -64; sw ra, 0(sp); jal done")
        assert "stack" in terminal.command("run")
        terminal.command("edit 40 done:   nop")
        assert listed(terminal) == FORTY_LINES
        terminal.send(PRINT_7 + "run\n")
        terminal.expect("exited")
        terminal.expect(PROMPT)
        terminal.command("undo")
        assert "=>" in terminal.command("step")
        assert listed(terminal) == FORTY_LINES
        terminal.send("paste\r" + FORTY_LINES.replace("done:", "") * 9 + "\x04run\r")
        assert "the text no longer fits" in terminal.expect("exited with 0")
        terminal.expect(PROMPT)
        assert "did not fit" in terminal.command("edit 1 nop")


def console(folder, script, *arguments):
    result = rvbox("console", *arguments, stdin=script, cwd=folder)
    return result.returncode, result.stdout.decode()


@pytest.mark.parametrize("board_name", ["virt", "hifive1"])
def test_edits_reach_the_right_file_on_the_host(tmp_path, board_name):
    main = b'.include "sub/n.inc"\r\njal show\r\nli a7, 10\r\necall'
    lib = b'.globl show\n.include "sub/n.inc"\nshow: li a0, N\nli a7, 1\necall\nret\n'
    (tmp_path / "sub").mkdir()
    for name, text in (("main.s", main), ("lib.s", lib), ("sub/n.inc", b".eqv N, 1\n")):
        (tmp_path / name).write_bytes(text)
    script = ("break lib.s:5\nedit n.inc:1 .eqv N, 40\ninsert lib.s:4 addi a0, a0, 2\n"
              "insert 5 nop\nrun\np a0\nsave\nload main.s lib.s\nrun\n")
    status, said = console(tmp_path, script, "--board", board_name, "main.s", "lib.s")
    assert status == 0 and "lib.s:6 | ecall" in said and "a0 = 42" in said and "42\nexited" in said
    assert (tmp_path / "main.s").read_bytes() == main + b"\r\nnop\r\n"
    assert (tmp_path / "lib.s").read_bytes() == lib.replace(b"li a7", b"addi a0, a0, 2\nli a7")
    assert (tmp_path / "sub/n.inc").read_text() == ".eqv N, 40\n"


def test_another_file_of_the_host_is_replaced_only_when_asked_twice(tmp_path):
    (tmp_path / "old.s").write_text("precious")
    status, said = console(tmp_path, PRINT_7 + "save old.s\nsave new.s\n")
    assert status == 125 and "save again" in said
    assert (tmp_path / "old.s").read_text() == "precious"
    assert (tmp_path / "new.s").read_text() == PRINT_7
    assert "7\nexited" in console(tmp_path, PRINT_7 + "save old.s\n" * 2 + "load old.s\nrun\n")[1]


@pytest.mark.parametrize("leave", ["exit\r", "quit\r", "\x04"])
def test_leaving_with_unsaved_changes_has_to_be_asked_twice(tmp_path, leave):
    (tmp_path / "p.s").write_text(PRINT_7)
    with pexpect.spawn(str(BUILD / "rvbox"), ["console", "--board", "native", "p.s"], cwd=tmp_path,
                       timeout=TIME_LIMIT) as person:
        for keys, answer in [("edit 1 li a0, 8\r", "1 | li a0, 8"), (leave, "not saved"),
                             ("list\r", "3 | ecall"), (leave, "not saved"), ("save\r", "saved p.s"),
                             ("new\r", "undo"), ("undo\r", "undone"), ("remove 1\r", "removed"),
                             (leave, "not saved")]:
            person.expect_exact(PROMPT)
            person.send(keys)
            person.expect_exact(answer)
        person.expect_exact(PROMPT)
        person.send(leave)
        person.expect(pexpect.EOF)
    assert person.exitstatus == 0 and (tmp_path / "p.s").read_text().startswith("li a0, 8")


def test_a_script_leaves_at_once(tmp_path):
    (tmp_path / "p.s").write_text(PRINT_7)
    result = rvbox("console", "p.s", stdin="edit 1 li a0, 8\nexit\nrun\n", cwd=tmp_path)
    assert result.returncode == 0 and b"exited" not in result.stdout
    assert b"not saved" in result.stdout + result.stderr


def test_on_a_serial_line_exit_warns_a_person(terminal):
    terminal.paste(PRINT_7)
    terminal.command("remove 1")
    terminal.command(":help exit")
    terminal.send("\x1b[A" + 9 * "\x7f" + "exit\r")
    terminal.expect("not saved")
    terminal.send("exit\r")
    assert terminal.process.wait(TIME_LIMIT) == 0


def test_help_fits_80_columns(terminal):
    for command in ("help", "option", "machine", "help services", "help lw"):
        assert max(map(len, terminal.command(command).splitlines())) <= 80, command


GOOD = ["nop", "li a0, 3", "addi t0, t0, 1", "# note", "j later", ".data", ".text", "ebreak"]
BAD = ["frob", "addi a0", "clear", "es", ".wrod 1", "li q9, 1", "yes please", "7"]
COMMANDS = ["run", "list", "s", "n", "c", "bt", "p a0", "back", "reset", "break 2", "assemble",
            "new", "undo", "undo", "redo", "load nothere", "load hello.s", "stpe"]
ANNOUNCED = re.compile(r"a new program begins; undo|removed \d|undone|redone|^ +\d+ \| ", re.M)


def random_input(chance):
    kind, line = chance.random(), chance.randint(1, 6)
    source = chance.choice(GOOD if chance.random() < 0.75 else BAD)
    if kind < 0.04:
        return source + "\r"
    if kind < 0.2:
        lines = chance.choices(GOOD * 4 + BAD, k=chance.randint(2, 6))
        return "\n".join([*lines, ":assemble\r"])
    if kind < 0.55:
        return chance.choice([f"edit {line} {source}\r", f"insert {line} {source}\r",
                              f"remove {line}\r", f"remove {line}-{line + 2}\r"])
    return chance.choice(COMMANDS) + "\r"


def test_text_is_only_lost_by_an_announced_change_that_undo_takes_back(tmp_path):
    chance, losses = random.Random(16), 0
    with Terminal("native", "--disk", tmp_path / "disk") as terminal:
        def kept():
            terminal.send(":save t\r:cat t\r")
            saved, text = terminal.expect(":cat t\r\n"), terminal.expect(PROMPT)[:-len(PROMPT)]
            return "" if "there is no program" in saved else text

        terminal.command("option max-steps 1000")
        before = ""
        for _ in range(2000):
            keys = random_input(chance)
            terminal.send(keys)
            said = terminal.expect(keys.split("\n")[-1] + "\n") + terminal.expect(PROMPT)
            if chance.random() < 0.002:
                time.sleep(0.6)
                terminal.send("\x03")
                terminal.expect("^C")
                terminal.expect(PROMPT)
            after = kept()
            if "nothing changed" in said or "left as it was" in said:
                assert after == before or "a new program begins; undo" in said, keys
            if collections.Counter(before.splitlines()) - collections.Counter(after.splitlines()):
                losses += 1
                assert ANNOUNCED.search(said), (keys, said)
                back, again = ("redo", "undo") if keys == "undo\r" else ("undo", "redo")
                terminal.command(back)
                assert kept() == before, (keys, said)
                terminal.command(again)
                assert kept() == after, (keys, said)
            before = after
    assert losses > 300


def test_naming_a_machine_assembles_the_text_again(terminal):
    assert terminal.run("li a0, 1\nli a1, 9\nli a7, 1\necall\n").startswith("1\n")
    terminal.command("machine venus")
    assert terminal.command("run").startswith("9\n")


def test_a_quick_typist_is_not_taken_for_a_paste(terminal):
    terminal.run(PRINT_7)
    for key in "clear\rlist\r":
        terminal.send(key)
        terminal.expect(key)
        time.sleep(0.03)
    assert "3 | ecall" in terminal.expect("ecall")
