"""The WISC dialect. There is no reference to run, so random programs meet a model of its manual."""

import random

import pytest

from harness import ROOT, run_source, rvbox

SQUARES = ROOT / "examples" / "wisc-squares.s"
EDGES = [0, 1, -1, 2, 255, 256, 32767, -32768, 4021, -4021]
ARITHMETIC = {"add": int.__add__, "sub": int.__sub__, "and": int.__and__, "or": int.__or__,
              "xor": int.__xor__}
TESTS = {"beqz": lambda n: n == 0, "bnez": lambda n: n != 0, "bltz": lambda n: n < 0,
         "blez": lambda n: n <= 0}
COMPARES = {"beq": ("beqz", 1), "bne": ("bnez", 1), "blt": ("bltz", 1), "ble": ("blez", 1),
            "bgt": ("bltz", -1), "bge": ("blez", -1)}


def signed(number):
    return (number + 0x8000) % 0x10000 - 0x8000


def run(source, *options):
    return run_source(source, "--dialect", "wisc", *options)


def printed(lines):
    """Runs lines in which `show R` prints a register, and returns the numbers."""
    source = "\n".join(["main: li $v1, 32", *lines]).replace("show", "wrch $v1\nWRint")
    result = run(source)
    assert result.returncode == 0, result.stderr
    return [int(word) for word in result.stdout.split()]


def test_the_example_on_each_board(each_terminal):
    assert each_terminal.run(SQUARES.read_text()).startswith("squares: 25 16 9 4 1\nexited with 0")


def test_arithmetic_wraps_at_16_bits():
    generator, lines, expected = random.Random(3), [], []
    for _ in range(400):
        name = generator.choice(list(ARITHMETIC))
        left, right, small = *generator.choices(EDGES, k=2), generator.randint(-16, 15)
        lines += [f"li $t0, {left}", f"li $3, 0x{right & 0xffff:X}", f"{name} $0, $2, $t1",
                  "show $sp", f"{name.upper()} $t0, $t0, {small}", "move $ra, $t0", "show $7"]
        expected += [signed(ARITHMETIC[name](left, value)) for value in (right, small)]
    assert printed(lines) == expected


def test_every_branch_on_edge_values():
    cases = []
    for left in EDGES:
        cases += [(f"{name} $t0", left, 0, test(left), 9) for name, test in TESTS.items()]
        cases.append(("bdne $t0", left, 0, left != 1, 9))
        for right in EDGES:
            for name, (test, order) in COMPARES.items():
                difference = signed(order * (left - right))
                cases.append((f"{name} $t0, $t1", left, right, TESTS[test](difference), difference))
    lines, expected = [], []
    for index, (branch, left, right, taken, scratch) in enumerate(cases):
        lines += [f"li $t0, {left}", f"li $t1, {right}", "li $v0, 1", "li $6, 9",
                  f"{branch}, on{index}", "li $v0, 0", f"on{index}: show $v0", "show $6"]
        expected += [int(taken), scratch]
    assert printed(lines) == expected


def test_every_load_and_store_form_and_the_layout():
    lines = ["la $t0, first", "show $t0", "ld $t1, $t0", "show $t1", "lw $t1, 2($t0)", "show $t1",
             ".data", "first: .word -7", "gap: .space 1", "third: .word 0xFFFE, 5", ".text",
             "li $fp, 3", "ld $t1, $t0, $fp", "show $t1", "st $fp, gap", "show $6",
             "ld $v0, gap", "show $v0", "sw $t1, $t0, $fp", "st $fp, $t0", "lw+ $v0, $t0",
             "show $v0", "ld+ $v0, 1($t0)", "show $v0", "show $t0",
             "li $sp, 0", "st $fp, -1($sp)", "li $sp, 0xFFFF", "ld $v0, $sp", "show $v0"]
    data = 1 + 2 + 2 * 10 + 23  # the jump to main, li, ten shows, and the rest
    assert printed(lines) == [data, -7, -2, 5, data + 1, 3, 3, -2, data + 2, 3]


def test_recursion_uses_the_stack_and_ra_holds_a_wisc_address():
    lines = ["li $sp, 0xFFFF", "li $t0, 100", "jal sum", "show $v0", "show $ra", "trap",
             "sum: li $v0, 0", "beqz $t0, done", "sub $sp, $sp, 2", "st $ra, 0($sp)",
             "st $t0, 1($sp)", "sub $t0, $t0, 1", "jal sum", "ld $t0, 1($sp)", "ld $ra, 0($sp)",
             "add $sp, $sp, 2", "add $v0, $v0, $t0", "done: ret"]
    assert printed(lines) == [5050, 8]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_strings_have_a_byte_a_word(line_end):
    source = ('\ufeff.data\nempty: .asciiz ""\ntext: .asciiz "a\\"#\\\'\\t\\\\é\\n" # note\n.text\n'
              "main: la $t0, empty\nadd $t0, $t0, 1\nnext: ld+ $t1, $t0\nbeqz $t1, end\n"
              "wrch $t1\nj next\nend: ret")
    result = run(source.replace("\n", line_end))
    assert (result.stdout.decode(), result.returncode) == ("a\"#'\t\\é\n", 0)


@pytest.mark.parametrize("source, message", [
    ("start: ret", "must have a label main"),
    ("main: ret\nmain: ret", "main.s:2:1: error"),
    ("main: add $1, $2, 16", "16 does not fit the range here, -16 to 15"),
    ("main: ld $1, -17($2)", "-17 does not fit"),
    ("main: add $1, $2, 0x1", "only li and .word take hex"),
    ("main: li $1, 32768", "-32768 to 32767"),
    ("main: li $1, 0x10000", "0x0 to 0xFFFF"),
    ("main: move $8, $1", "WISC has no register $8"),
    ("main: bgtz $1, main", "WISC has no 'bgtz'"),
    ("main: la $1, main", "'main' must be in .data here"),
    ("main: j x\n.data\nx: .word 1", "'x' is in .data here, but line 1 has it in .text"),
    ("main: .word 1", ".word belongs after .data"),
    ("main: ret\n.data\n.space 65535", "limit"),
])
def test_errors(source, message):
    result = run(source)
    assert result.returncode == 122 and message in result.stderr.decode(), result.stderr


def test_the_standard_dialect_hints_at_it():
    assert b"--dialect wisc" in run_source("main: add $t0, $6, 1\n").stderr


def test_the_map_and_the_data_image(tmp_path):
    (tmp_path / "a.s").write_text(
        '.data\nn: .word -2\ns: .asciiz "A"\n.text\nmain: ld $1, n\nret\n')
    for options in [["--format", "map", "-o", "map"], ["--section", "data", "-o", "data.hex"]]:
        assert rvbox("asm", "--dialect", "wisc", "a.s", *options, cwd=tmp_path).returncode == 0
    assert (tmp_path / "map").read_text() == (
        "# variables\n0x0005  n\n0x0006  s\n\n# lines\n"
        "0x0001  a.s:5\n0x0002  a.s:5\n0x0003  a.s:5\n0x0004  a.s:6\n")
    assert (tmp_path / "data.hex").read_text() == "fffe\n0041\n0000\n"


def test_the_debugger_speaks_wisc(terminal):
    terminal.paste(SQUARES.read_text())
    terminal.command("break square")
    terminal.command("run")
    registers = terminal.command("regs")
    assert "$sp  0xffff" in registers and "$t0  0x0005" in registers and "a0" not in registers
    assert terminal.command("step").splitlines()[1:3] == [
        "          $sp: -1 -> -2", "=>   26 |         st      $t0, 0($sp)"]
    assert "0x0073 0x0071" in terminal.command("mem title 2").replace("  ", " ")
    assert "0x0001" in terminal.command("list main") and "line 17" in terminal.command("backtrace")
    terminal.command("finish")
    assert "25" in terminal.command("print $v0")


def test_the_checks_say_that_they_do_not_apply():
    result = rvbox("run", "--check", SQUARES)
    assert result.returncode == 125 and b"not RISC-V" in result.stderr
