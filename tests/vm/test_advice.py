"""What is said about a program that goes wrong. The engines are the same on the native board."""

import pytest

from harness import run_source

EXIT = "li a7, 10\necall\n"
TEXT = '.data\nm: .string "hello"\nn: .word 5\n.text\n'
FUNCTION = "f: addi a0, a0, 1\nret\n"


def run(source, *options):
    result = run_source(source, "--board", "native", "--max-steps", 100000, *options)
    helps = [line for line in result.stderr.decode().splitlines() if "help:" in line]
    return result.returncode, result.stderr.decode(), " ".join(helps)


@pytest.mark.parametrize("source, advice, wrong_advice", [
    (TEXT + "lw t0, n\nlw t1, 0(t0)\n", "la loads", ".align"),
    (TEXT + "lw t0, n\nsh t1, 2(t0)\n", "la loads", ".align"),
    (TEXT + "lw a0, m\nli a7, 4\necall\n", "la loads", ".align"),
    (TEXT + "lw t0, m\nlw t1, 1(t0)\n", "la loads", ".align"),
    (TEXT + "la t0, m\nlw t1, 1(t0)\n", ".align", "la loads"),
    ("main: j f\n" + EXIT + FUNCTION, "with jal", "end the program"),
    ("main: beqz a0, f\nback: " + EXIT + FUNCTION, "with jal", "end the program"),
    ("main: j f\nmv a1, a0\n" + FUNCTION, "with jal", "end the program"),
    (FUNCTION + "main: jal f\n" + EXIT, ".globl main", "end the program"),
    ("main: j over\nback: nop\nover: nop\nret\n", "end the program", "jal"),
    ("# rvbox: machine ripes\nsw zero, 4(zero)\nnop\nnop\n", "overwritten", "into data"),
    ("# rvbox: machine ripes\nnop\n.word 0\nnop\n", "into data", "overwritten"),
    ("jal g\n" + EXIT + "g: lw ra, -8(sp)\nret\n", "restored from the wrong", "nothing called")])
def test_a_fault_names_its_likeliest_cause(source, advice, wrong_advice):
    status, said, helps = run(source)
    assert status == 123 and advice in helps and wrong_advice not in helps, said


@pytest.mark.parametrize("jump", ["j -0x800", "beqz a0, -0x800"])
def test_a_direct_jump_out_of_the_code_is_blamed(jump):
    status, said, _ = run(f"nop\n{jump}\nnop\n")
    assert status == 123 and ":2: error: jump to 0x003ff804" in said, said


def test_a_wild_misaligned_address_gets_no_guess():
    status, said, helps = run("li t0, 0x12345671\nlw t1, 0(t0)\n")
    assert status == 123 and "0x12345671" in said and not helps, said


def test_a_branch_to_itself_is_an_endless_loop():
    status, said, _ = run("li t0, 3\nspin: bnez t0, spin\n" + EXIT)
    assert status == 124 and "endless loop" in said and ":2:" in said, said


@pytest.mark.parametrize("after_call", ["", "addi a0, a0, 1\n"])
def test_a_function_that_lost_ra_is_told_so(after_call):
    status, said, helps = run(f"jal g\n{EXIT}g: jal f\n{after_call}ret\n{FUNCTION}")
    assert status == 124 and "save ra" in helps, said


def test_another_endless_loop_is_not_blamed_on_ra():
    status, said, helps = run(f"jal f\nloop: addi t0, t0, 1\nj loop\n{FUNCTION}")
    assert status == 124 and "save ra" not in helps, said
