"""The services behind ecall, on the real image."""

import os
import re
import subprocess
import time

import pytest

from harness import BOARDS, BUILD, CASES, PROMPT, rars_jar, run_source, rvbox

# `sys N` calls a service; `show REG` prints a register and a space. Both work in RARS too.
MACROS = """
.macro sys (%n)
    li a7, %n
    ecall
.end_macro
.macro sys (%n, %a)
    li a0, %a
    sys (%n)
.end_macro
.macro sys (%n, %a, %b)
    li a1, %b
    sys (%n, %a)
.end_macro
.macro show (%r)
    mv a0, %r
    sys (1)
    sys (11, ' ')
.end_macro
.macro text (%r, %t)
    .data
here: .string %t
    .text
    la %r, here
.end_macro
.macro open (%name, %flags)
    text (a0, %name)
    li a1, %flags
    sys (1024)
    show (a0)
.end_macro
.macro move (%n, %descriptor, %count)
    li a2, %count
    sys (%n, %descriptor)
    show (a0)
.end_macro
.data
buffer: .space 64
.text
"""


def output(source, *options, stdin=b""):
    result = run_source(MACROS + source, *options, stdin=stdin)
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout.decode()


def run_in(folder, source, *options):
    (folder / "main.s").write_text(MACROS + source)
    return rvbox("run", "main.s", *options, cwd=folder)


@pytest.mark.parametrize("board", BOARDS)
def test_the_recorded_case(board):
    result = rvbox("run", "--board", board, CASES / "services.s",
                   stdin=(CASES / "services.in").read_bytes())
    assert (result.stdout, result.returncode) == ((CASES / "services.out").read_bytes(), 3)


@pytest.mark.parametrize("start, end", [(b"", b"\r\n"), (b"", b"\r"), (b"\xef\xbb\xbf", b"\n")])
def test_input_as_editors_save_it(start, end):
    saved = start + (CASES / "services.in").read_bytes().rstrip().replace(b"\n", end)
    assert rvbox("run", CASES / "services.s", stdin=saved).stdout == \
        (CASES / "services.out").read_bytes()


AS_IN_RARS = {
    "printing": ("""
        sys (1, -2147483648)
        sys (1, 0)
        sys (36, -1)
        sys (34, 0xabc)
        sys (35, 5)
        sys (11, 0x1e9)
        sys (2)""", "", "-21474836480" "4294967295" "0x00000abc" + f"{5:032b}" + "éNaN"),
    "reading": ("""
        sys (5)
        show (a0)
        sys (5)
        show (a0)
        sys (7)
        sys (3)
        sys (12)
        show (a0)
        la s0, buffer
        mv a0, s0
        li a1, 1
        sys (8)
        mv a0, s0
        li a1, 3
        sys (8)
        sys (4)
        li a1, 8
        sys (8)
        sys (4)""", "+007\n\t-2147483648 \n3.14159265358979323846\n€uro\nlost\nab\n",
                "7 -2147483648 3.1415926535897938364 ab\n"),
    "generators": ("""
        sys (40, 0, 42)
        sys (40, -7, -1)
        sys (41, 0)
        show (a0)
        sys (42, -7, 16)
        show (a0)
        sys (41, 99)
        sys (42, 0, 0x60000000)
        show (a0)
        sys (43, -7)
        sys (2)
        sys (44, 0)
        sys (3)""", "", "-1170105035 4 117392763 0.439561960.6832234717598454"),
}


@pytest.mark.parametrize("name", AS_IN_RARS)
def test_results(name):
    source, stdin, expected = AS_IN_RARS[name]
    assert output(source, stdin=stdin) == expected


@pytest.mark.skipif(not rars_jar(), reason="RARS_JAR is not set")
@pytest.mark.parametrize("name", AS_IN_RARS)
def test_rars_gives_those_results(name, tmp_path):
    source, stdin, expected = AS_IN_RARS[name]
    (tmp_path / "main.s").write_text(MACROS + source)
    command = ["java", "-Dfile.encoding=UTF-8", "-jar", rars_jar(), "nc", "me", "main.s"]
    assert subprocess.check_output(command, input=stdin.encode(), cwd=tmp_path,
                                   timeout=60).decode() == expected


@pytest.mark.parametrize("source, stdin, words", [
    ("sys (5)", "abc\n", "invalid integer input"),
    ("sys (5)", "2147483648\n", "invalid integer input"),
    ("sys (5)", "", "the input ended"),
    ("sys (6)", "1,5\n", "invalid float input"),
    ("sys (12)", "\n", "invalid char input"),
    ("sys (9, -4)", "", "negative"),
    ("sys (9, 0x6fbc0004)", "", "more than is left of the heap"),
    ("sys (42, 0, 0)", "", "must be positive"),
    ("sys (4, 0)", "", "0x00000000"),
    ("sys (8, 0, 8)", "x\n", "0x00000000"),
    ("li a2, 8\nsys (64, 1, 0x103ffffc)", "", "0x10400000"),
    ("sys (999)", "", "no service number"),
    ("li a0, 77\necall", "", "a7 is 0"),
    ("li a0, 10\nli t0, 1\necall", "", "number is in t0"),
    ("li t0, 1\nli a0, 77\necall", "", "number is in t0"),
])
def test_faults(source, stdin, words):
    result = run_source(MACROS + source, stdin=stdin)
    assert (result.returncode, result.stdout) == (123, b"")
    assert words in result.stderr.decode()


@pytest.mark.parametrize("service, status", [(10, 0), (93, 7), (94, 7)])
def test_an_exit_is_not_counted(service, status):
    result = run_source(f"li a0, 7\nli a7, {service}\necall\nnop\n")
    assert (result.returncode, result.report["instructions"]) == (status, 2)


def test_dialogs_are_prompts():
    def asking(service, *registers):
        return f'text (a0, "Q{service}")\nsys ({service})\n' + "".join(
            f"show ({register})\n" for register in registers)

    string = "la a1, buffer\nli a2, 4\n" + asking(54, "a1") + "la a0, buffer\nsys (4)\n"
    source = (2 * asking(50, "a0") + 3 * asking(51, "a0", "a1") + asking(52, "a1")
              + "fmv.s fa1, ft0\n" + asking(60) + asking(53, "a1") + asking(58) + 2 * string
              + asking(51, "a1") + asking(50, "a0") + asking(55) + asking(56)
              + 'text (a1, "!")\n' + asking(59))
    confirm = "Q50 [yes/no/cancel] "
    assert output(source, stdin="Yes\nn\n12\nx\n\n1.5\n2.25\na\nlong\n") == (
        f"{confirm}0 {confirm}1 Q51 12 0 Q51 0 -1 Q51 0 -3 Q52 0 Q601.5\nQ53 0 Q582.25\n"
        f"Q54 0 a\nQ54 -4 lonQ51 -2 {confirm}2 Q55\nQ56-2\nQ59!\n")


@pytest.mark.parametrize("reading, answer", [
    ("sys (51)\nsys (1)", b"21"), ("sys (4)\nla a1, buffer\nmove (63, 0, 64)", b"3 ")])
def test_a_dialogue_through_pipes(reading, answer, tmp_path):
    (tmp_path / "main.s").write_text(f'{MACROS}text (a0, "Age? ")\n{reading}\n')
    with subprocess.Popen(["timeout", "60", BUILD / "rvbox", "run", tmp_path / "main.s"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        assert process.stdout.read(5) == b"Age? "
        process.stdin.write(b"21\n")
        assert process.stdout.read() == answer


def test_a_read_is_not_cut_short_by_the_link():
    source = "li a1, 0x10020000\nmove (63, 0, 1000)"
    assert output(source, "--board", "hifive1", stdin="1\n" * 100) == "200 "


def test_a_typed_character_needs_no_enter_and_may_have_one(terminal):
    terminal.paste(MACROS + 2 * "sys (11, '?')\nsys (12)\nshow (a0)\nsys (5)\nshow (a0)\n")
    terminal.send(":run\r")
    for key, code, rest in (("a", "97 ", "5\r"), ("é", "233 ", "\r5\r")):
        terminal.expect("?")
        terminal.send(key)
        terminal.expect(code)
        terminal.send(rest)
        terminal.expect("5 ")
    assert "fault" not in terminal.expect(PROMPT)


@pytest.mark.parametrize("board, count", [("virt", 20000), ("hifive1", 300)])
def test_many_lines(board, count):
    lines = "".join(f"{n * 7919}\n" for n in range(count))
    source = f"li s0, {count}\nnext: sys (5)\nsys (1)\nsys (11, 10)\naddi s0, s0, -1\nbnez s0, next"
    assert output(source, "--board", board, stdin=lines.replace("\n", "\r\n")) == lines


def test_standard_streams_carry_any_byte():
    data = bytes(range(256)) * 8
    result = run_source(MACROS + """
        next: la a1, buffer
        li a2, 50
        sys (63, 0)
        mv a2, a0
        sys (64, 1)
        sys (64, 2)
        bnez a2, next""", stdin=data)
    assert result.stdout == data and result.stderr.startswith(data)


def test_sleep_and_notes_take_their_time():
    first, second = map(int, output("""
        sys (30)
        mv s0, a0
        sys (31, 60, 100000)
        sys (32, 30)
        sys (33, 60, 40)
        sys (30)
        sub s1, a0, s0
        show (s0)
        show (s1)""").split())
    assert (int(time.time() * 1000) - first) % 2 ** 32 < 60000 and 70 <= second < 60000


def test_the_break():
    assert output("""
        sys (214, 0)
        sys (34)
        sys (214, 0x10041000)
        sys (214, 0x7fd00000)
        sys (34)
        sys (9, 0)
        sys (34)""") == "0x100400000x100410000x10041000"


def test_arguments_lie_where_rars_puts_them(tmp_path):
    result = run_in(tmp_path, """
        show (a0)
        mv a0, sp
        sys (34)
        lw a0, 0(a1)
        sys (34)
        lw a0, 4(a1)
        sys (4)
        lw s0, 8(a1)
        show (s0)""", "--", "one", "twö 2")
    assert result.stdout.decode() == "2 0x7fffeff00x7ffffff9twö 20 "


@pytest.mark.parametrize("board", ["virt", "hifive1"])
def test_files(board, tmp_path):
    result = run_in(tmp_path, """
        open ("missing", 0)
        open ("a.txt", 2)
        open ("a.txt", 1)
        open ("a.txt", 0)
        text (a1, "0123456789")
        move (64, 3, 10)
        move (63, 3, 1)
        sys (57, 3)
        move (64, 3, 1)
        open ("a.txt", 9)
        text (a1, "abc")
        move (64, 3, 3)
        open ("unclosed.txt", 1)
        text (a1, "kept")
        move (64, 4, 4)
        sys (57, 3)
        open ("a.txt", 0)
        la a1, buffer
        move (63, 3, 2)
        li a1, 6
        move (62, 3, 1)
        li a1, -99
        move (62, 3, 1)
        la a1, buffer
        sys (80, 3)
        lw s0, 48(a1)
        show (s0)
        move (63, 3, 60)
        move (63, 3, 60)
        mv a0, a1
        sys (4)""", "--board", board)
    assert result.stdout == b"-1 -1 3 -1 10 -1 -1 3 3 4 4 3 2 8 -1 13 5 0 89abc"
    assert (tmp_path / "a.txt").read_text() == "0123456789abc"
    assert (tmp_path / "unclosed.txt").read_text() == "kept"


def test_a_file_copied_in_small_pieces(tmp_path):
    (tmp_path / "in").write_bytes(os.urandom(100000))
    run_in(tmp_path, """
        open ("in", 0)
        open ("out", 1)
        la a1, buffer
        next: li a2, 7
        sys (63, 3)
        mv a2, a0
        sys (64, 4)
        bnez a2, next""")
    assert (tmp_path / "out").read_bytes() == (tmp_path / "in").read_bytes()


def test_the_working_directory(tmp_path):
    result = run_in(tmp_path, "sys (17, 0x10020000, 2)\nshow (a0)\n"
                              "sys (17, 0x10020000, 999)\nsys (4)")
    assert result.stdout.decode() == f"-1 {tmp_path.resolve()}"


@pytest.mark.parametrize("name, options, status", [
    ("venus", ["--machine", "venus"], 5), ("venus", ["--services", "venus"], 5),
    ("ripes", ["--services", "ripes", "--board", "hifive1"], 0)])
def test_programs_for_other_simulators(name, options, status, tmp_path):
    source = CASES.parent / "data" / "services" / f"{name}.s"
    result = rvbox("run", *options, source, cwd=tmp_path)
    expected = re.search(r"# Prints: (.*)", source.read_text())[1]
    assert (result.stdout.decode(), result.returncode) == (expected, status), result.stderr


def test_a_venus_program_that_uses_a7():
    source = "li a7, 77\nli a0, 1\nli a1, 42\necall\n"
    assert b"--machine venus" in run_source(source).stderr
    assert run_source(source, "--services", "venus").stdout == b"42"


@pytest.mark.parametrize("first_line, options, printed", [
    ('.file "x.c"', [], b"1program"), ('.file "x.c"', ["--", "x"], b"2program"),
    ("", ["--", "x"], b"1x")])
def test_a_c_program_gets_its_name(first_line, options, printed):
    source = f"{first_line}\nli a7, 1\necall\nlw a0, 0(a1)\nli a7, 4\necall\n"
    assert rvbox("run", "-", *options, stdin=source).stdout == printed


def test_a_venus_program_gets_its_name():
    source = "lw a1, 0(a1)\nli a0, 4\necall\n"
    assert run_source(source, "--services", "venus").stdout == b"program"
