"""The Jim dialect and KMD listings."""

import json
import random
import re
import subprocess

import pytest

from harness import BOARDS, CASES, CROSS, ROOT, Terminal, run_source, rvbox

DATA = ROOT / "tests/data/jim"
TOUR, TOUR_KMD = CASES / "tour.jim.s", CASES / "tour.kmd"
JIM = ("--dialect", "jim")


def run(folder, *arguments):
    result = rvbox("run", "--json", folder / "report.json", *arguments)
    assert result.returncode not in (122, 123, 125), result.stderr.decode()
    return result, json.loads((folder / "report.json").read_text())


def listing(folder, source, *options):
    (folder / "main.s").write_text(source)
    result = rvbox("asm", "--format", "kmd", *options, "main.s", cwd=folder)
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout.decode()


def values(kmd):
    """Each source line that made any, with its values as the listing shows them."""
    made = []
    for row in re.findall(r"^[0-9A-F]{8}: [0-9A-F].*", kmd, re.M):
        if row[24:]:
            made.append((row[24:].strip(), []))
        made[-1][1].extend(row[10:22].split())
    return [(line, " ".join(groups)) for line, groups in made]


def errors(source):
    report = run_source(source, *JIM).report
    return [(item["line"], item["message"]) for item in report["diagnostics"]]


@pytest.mark.parametrize("board", BOARDS)
def test_the_tour_gives_its_listing_and_both_run(board, tmp_path):
    written = rvbox("asm", "--board", board, *JIM, "--format", "kmd", TOUR)
    assert written.stdout == TOUR_KMD.read_bytes()
    for arguments in ((*JIM, TOUR), (TOUR_KMD,)):
        _, report = run(tmp_path, "--board", board, *arguments)
        assert (report["status"], report["registers"]["a0"]) == ("exit", 0x13A)


@pytest.mark.parametrize("board, flags, c_first", [
    ("virt", ["-O2", "-g"], False), ("virt", ["-O0", "-mcmodel=medany"], True),
    ("hifive1", ["-Os"], True), ("pico2", ["-O2"], False)])
def test_jim_and_c_call_each_other(board, flags, c_first, tmp_path):
    compiled = tmp_path / "callee.s"
    subprocess.run([CROSS + "gcc", "-march=rv32im", "-mabi=ilp32", *flags, "-S", DATA / "callee.c",
                    "-o", compiled], check=True)
    assert re.search(r"\.word\s+\.L\d", compiled.read_text()), "the switch has no jump table"
    files = [DATA / "caller.s", compiled][::-1 if c_first else 1]
    result, report = run(tmp_path, "--board", board, *JIM, *files)
    assert (result.stdout, report["registers"]["a0"]) == (b"total 1233\n", 1234)


def test_a_c_main_starts_a_program_whose_jim_files_share_their_names(tmp_path):
    compiled = subprocess.run([CROSS + "gcc", "-march=rv32im", "-mabi=ilp32", "-O2", "-S", "-xc",
                               "-", "-o", "-"], input=b"int f(void); int main() {return f() + 1;}",
                              capture_output=True, check=True).stdout
    files = {"c.s": compiled, "f.s": b"f lw a0, value\n ret\n DEFB 1", "v.s": b"value DEFW 41"}
    for name, text in files.items():
        (tmp_path / name).write_bytes(text)
    assert rvbox("run", *JIM, *files, cwd=tmp_path).returncode == 42
    assert rvbox("asm", *JIM, *files, "-o", "all.kmd", cwd=tmp_path).returncode == 0
    assert rvbox("run", "all.kmd", cwd=tmp_path).returncode == 42


@pytest.mark.parametrize("board", BOARDS)
def test_the_lab_counts_timer_interrupts_on_the_lcd(board, tmp_path):
    _, report = run(tmp_path, "--board", board, "--clock", "steps", ROOT / "examples/jim-clock.s")
    assert report["devices"] == {"leds": 9, "lcd1": f"|{'Stopwatch':16}|",
                                 "lcd2": f"|{'0.9 s':16}|"}


# The first lines are at address 0. The words of instructions are those of GNU as.
FORMS = [
    ("la a0, 0x100", "00000517 10050513"), ("lw a0, 8", "00000517 00052503"),
    ("call 0x20_0010", "00200097 000080E7"), ("tail 0x20_0018", "00200317 00030067"),
    ("tail . + 8", "0080006F"), ("call . + 8", "008000EF"), ("1 j %F1", "0000006F"),
    ("j %1", "FFDFF06F"), ("j %02", "0040006F"), ("2 illegal", "00000000"),
    ("li a0, LATER", "00500513"), ("li a0, LATER << 12", "00005537"),
    ("li a0, -LATER * 1000", "FFFFF537 C7850513"), ("auipc a0, LATER << 12", "00005517"),
    ("csrrwi a0, MSCRATCH, LATER", "3402D573"), ("csrr a0, PMPADDR3", "3B302573"),
    ("subi a0, a0, LATER", "FFB50513"), ("LR.W.RL.AQ a0, [a1]", "1605A52F"),
    ("amoadd.w.rl a0, a1, [fp]", "02B4252F"), ("fence rw, r", "0320000F"),
    ("pause nop", "00000013"), ("add: sw a0, 4 [ sp ];note", "00A12223"),
    ("DEFW MEPC, TIME, 010, 'a' ", "00000341 00000007 0000000A 00000061"),
    ("DEFW -8 / 2, |0, 2 * 3 OR 4, 1 = 1", "7FFFFFFC FFFFFFFF 0000000E FFFFFFFF"),
    ("DEFB /;'/, `\"`, \"\\x\\a\", 8 / 2 ; it's", "3B 27 22 78 07 04"), ("DCW 'ab'", "0061 0062"),
    ("DEFS LATER, LATER", "05 05 05 05 05"), ("DEFB size, aligned", "2C 28"),
]


def test_every_form_gives_its_values(tmp_path):
    source = "".join(line + "\n" for line, _ in FORMS) + """
        STRUCT
        DOUBLE LATER
    aligned STRUCT_ALIGN 8
        WORD
    size ALIAS
    LATER EQU 5
    LATER EQU 2 + 3
    TIME DEF 7
    """
    assert values(listing(tmp_path, source, *JIM)) == [(a.strip(), b) for a, b in FORMS]


def test_conditions_nest_and_a_false_arm_does_nothing(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/part.s").write_text("DEFB 5\nIMPORT raw.bin ; beside this file")
    (tmp_path / "sub/raw.bin").write_bytes(b"\0\xff")
    kmd = listing(tmp_path, """IF 1
        DEFB 1
        ELSE
        x DEFB 2
        IF -1
        la a0, nowhere
        INCLUDE missing.s
        what is this
        FI
        ENDIF
        x GET sub/part.s
    """, *JIM)
    assert [groups for _, groups in values(kmd)] == ["01", "05", "00 FF"]
    assert re.search(r": x +00000001  Label", kmd)


OPERATORS = [
    {"= EQ": "==", "!= <> NE": "!=", "< LO": "<", ">= HS": ">=", "<= LS": "<=", "> HI": ">"},
    {"+": "+", "-": "-"}, {"*": "*"}, {"| OR": "|", "^ XOR eor": "^"}, {"& AND": "&"}]


def expression(rng, level=0):
    """Text without parentheses, and its value."""
    if level == len(OPERATORS):
        number, shift = rng.getrandbits(rng.choice([2, 32])), rng.randrange(32)
        text = rng.choice(["{}", "0x{:_X}", "${:x}", ":{:b}", "@{:o}"]).format(number)
        return rng.choice([(text, number), (f"~{text} LSR {shift}", (~number % 2**32) >> shift)])
    text, value = expression(rng, level + 1)
    while rng.random() < 0.15:
        names, meaning = rng.choice(list(OPERATORS[level].items()))
        right_text, right = expression(rng, level + 1)
        text += f" {rng.choice(names.split())} {right_text}"
        value = eval(f"{value} {meaning} {right}") * (1 if level else -1) % 2**32
    return text, value


def test_random_expressions_follow_the_precedence(tmp_path):
    rng = random.Random(11)
    cases = [expression(rng) for _ in range(500)]
    kmd = listing(tmp_path, "".join(f"DEFW {text}\n" for text, _ in cases), *JIM)
    assert [int(groups, 16) for _, groups in values(kmd)] == [value for _, value in cases]


@pytest.mark.parametrize("board", ["virt", "hifive1"])
def test_sizes_and_addresses_may_depend_on_later_lines(board):
    result = run_source("""
        j start
        DEFS GAP
    odd DEFB 0x1FF
        ALIGN
    start li a0, end - odd
        la a1, far
        jr a1
        ORG BASE
    far li a2, end
        j .
    end
    GAP EQU BASE / 2 + 1
    BASE EQU 0x8000
    """, *JIM, "--board", board)
    registers = result.report["registers"]
    assert [registers[name] for name in ("a0", "a1", "a2")] == [0x800C - 0x4005, 0x8000, 0x800C]
    assert [item["line"] for item in result.report["diagnostics"]] == [4]


MISTAKES = [
    ("lw a0, 4(sp)", "square brackets"), ("lw a0, (sp)", "square brackets"),
    ("lw a0, [sp, 4]", "expected ']'"), ("jalr ra, t0, 0", "offset before"),
    ("add a0, a0, 1", "takes a register"), ("add a0 a0 a1", "a comma"),
    ("lui a0, 0x12345", "low 12 bits"), ("1: nop", "without a colon"),
    ("#include <x>", "not '#include <x>'"), ("nop // x", "expected"), ("DEFW 1 == 1", "not '='"),
    ("DEFB 'a' + 1", "a comma"), ("DEFB /open", "no closing /"), ("ad a0, a0, a1", "'ad'"),
    ("loop ad a0, a0, a1", "'ad'"), ("move a0, a1", "has no 'move'"), ("loop EQU 99", "already"),
    ("li a0, 0x1_0000_0000", "32 bits"), ("j %B7", "no label '7'"),
]


def test_mistakes_are_named_once_though_there_are_several_passes():
    found = errors("li a0, LATER\n" + "".join(line + "\n" for line, _ in MISTAKES) + "LATER EQU 1")
    assert [line for line, _ in found] == list(range(2, len(MISTAKES) + 2))
    assert [want for (_, want), (_, got) in zip(MISTAKES, found) if want not in got] == []


@pytest.mark.parametrize("source, line, message", [
    ("nop\nnop\nORG 4\nnop\nnop", 4, "0x00000004 already holds"),
    ("ORG 0x1_0000\nleds DEFS 1\nDEFB 1", 3, "no memory at 0x00010001"),
    ("DEFS end + 1\nend", 1, "limit of 20 passes"),
    ("li a0, nowhere", 1, "'nowhere' is not defined"),
])
def test_a_layout_that_cannot_be_is_refused(source, line, message):
    (found,) = errors(source)
    assert found[0] == line and message in found[1]


def test_a_dialect_line_after_other_code_is_refused():
    (found,) = run_source("nop\n.dialect jim\nx DEFW 1").report["diagnostics"]
    assert found["line"] == 2 and "must come first" in found["message"]


def test_jim_source_in_the_standard_dialect_gets_a_hint():
    result = run_source("N EQU 4\nlw a0, 4[sp]\nj %F1\nword 5\nad a0, a0, a0")
    assert result.returncode == 122 and result.stderr.count(b"use --dialect jim") == 3


@pytest.mark.parametrize("options", [(), ("--map", "data-at-zero")])
def test_a_standard_program_runs_from_its_listing(options, tmp_path):
    kmd = listing(tmp_path, """.macro service(%n)
        li a7, %n
        ecall
    .end_macro
    unused: ret
    .globl main
    main: la a0, text\t# """ + "é" * 120 + """
        service(4)
        lh a0, half
        ret
    .data
    text: .string "ok"; .space 9000
    half: .half 7
    """, *options)
    assert max(map(len, kmd.splitlines())) == 24 + 95 and "\t" not in kmd
    (tmp_path / "main.kmd").write_bytes(b"\xef\xbb\xbf" + kmd.replace("\n", "\r\n").encode())
    result = rvbox("run", "main.kmd", cwd=tmp_path)
    assert (result.returncode, result.stdout) == (7, b"ok")


@pytest.mark.parametrize("rows, message", [
    ("00000000: 123 ; x", "bad.kmd:2: error: expected a value of 2, 4 or 8"),
    ("00010000: 00 ; x", "bad.kmd:2: error: the machine has no memory"),
    ("", "holds no code"),
])
def test_a_damaged_listing_is_refused(rows, message, tmp_path):
    (tmp_path / "bad.kmd").write_text("KMD\n" + rows)
    result = rvbox("run", "bad.kmd", cwd=tmp_path)
    assert result.returncode == 122 and message in result.stderr.decode()


def test_the_debugger_has_a_listings_symbols_and_source():
    shown = rvbox("console", TOUR_KMD, stdin="break sum\nrun\nprint COUNT\n")
    text = (shown.stdout + shown.stderr).decode()
    assert "43 | sum     subi    sp, sp, 4" in text
    assert "0x00000004" in text


@pytest.mark.parametrize("board", ["virt", "hifive1"])
def test_labels_named_like_commands_are_source_at_the_prompt(board):
    with Terminal(board) as terminal:
        terminal.command("dialect jim")
        for line in ("li a0, N", "j next", "step addi a0, a0, 100", "next", "j .", "N EQU 5"):
            assert "error" not in terminal.command(line)
        terminal.command("run")
        assert "0x00000005" in terminal.command("print a0")
