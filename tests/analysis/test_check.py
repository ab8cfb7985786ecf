"""The checks: each catches a faulty program and passes its near twin."""

import re
import subprocess

import pytest

from harness import CROSS, ROOT, Terminal, run_source, rvbox

EXIT = "li a7, 10\necall\n"
CALL = "jal f\n" + EXIT

# A line "bad | good" differs between the twins. "#!" marks the line at fault, "#?" its cause.
TWINS = {
    "s0 is not restored": f"""li s0, 1
        {CALL}
        f: addi sp, sp, -4
        sw s0, 0(sp)
        li s0, 2 #?
        nop | lw s0, 0(sp)
        addi sp, sp, 4
        ret #!""",
    "fs1 is not restored": f"""{CALL}
        f: li t0, 3
        fcvt.d.w fs1, t0 #? | fcvt.d.w ft1, t0
        ret #!""",
    "sp is not restored": f"""{CALL}
        f: addi sp, sp, -16
        addi sp, sp, 12 #? | addi sp, sp, 16
        ret #!""",
    "f has lost ra: it returns to itself": f"""{CALL}
        f: addi sp, sp, -4
        sw ra, 0(sp)
        jal g #?
        nop | lw ra, 0(sp)
        addi sp, sp, 4
        ret #!
        g: ret""",
    "late has lost ra": f"""jal late
        {EXIT}
        late: addi sp, sp, -4
        jal g #? | sw ra, 0(sp)
        sw ra, 0(sp) | jal g
        lw ra, 0(sp)
        addi sp, sp, 4
        ret #!
        g: ret""",
    "it returns to 0x00000000": f"""{CALL}
        f: addi sp, sp, -8
        sw ra, 4(sp)
        sw zero, 0(sp)
        lw ra, 0(sp) #? | lw ra, 4(sp)
        addi sp, sp, 8
        ret #!""",
    "t1 is a temporary": f"""li t1, 5 | li s1, 5
        jal f #?
        add a0, a0, t1 #! | add a0, a0, s1
        {EXIT}
        f: li a0, 1
        ret""",
    "a7 is a temporary": f"""li a7, 1
        jal f #?
        nop | li a7, 1
        ecall #!
        {EXIT}
        f: li a0, 1
        ret""",
    "t2 is read, but was never written": f"""li t1, 1 #?
        nop | xor t2, t2, t2
        add t1, t1, t2 #!
        {EXIT}""",
    "stack memory at 0x7fffeff8 is read": f"""jal g
        {CALL}
        f: addi sp, sp, -8 #?
        sw zero, 0(sp) | sw zero, 4(sp)
        lw a0, 4(sp) #!
        addi sp, sp, 8
        ret
        g: addi sp, sp, -4
        sw ra, 0(sp)
        addi sp, sp, 4
        ret""",
    "heap memory at 0x10040004 is read": f"""li a0, 8
        li a7, 9
        ecall #?
        mv s0, a0
        li a0, 4
        ecall
        sw zero, 0(s0) | sw zero, 4(s0)
        lw a0, 4(s0) #!
        {EXIT}""",
    "0x10040008 is past the end of the heap": f"""li a0, 8 | li a0, 12
        li a7, 9
        ecall #?
        sw zero, 8(a0) #!
        {EXIT}""",
    "4 bytes below sp": f"""addi sp, sp, -4 #? | addi sp, sp, -8
        sw zero, -4(sp) #! | sw zero, 0(sp)
        {EXIT}""",
}

# Unusual, and right.
CORRECT = [
    f"la ra, there\nj f\nthere: {EXIT}f: ret",
    f"li t0, 3000\nloop: addi t0, t0, -1\nbeqz t0, end\njal loop\nend: {EXIT}",
    f"{CALL}f: addi sp, sp, -8\nsw s1, 0(sp)\nsw t3, 4(sp)\nli s1, 1\nlw s1, 0(sp)\n"
    "lw t3, 4(sp)\naddi sp, sp, 8\nj g\ng: ret",
    f"beqz a0, none\nlw t0, 0(a1)\nnone: li t0, 0x10040000\nsw zero, 64(t0)\n{EXIT}",
    f"la t0, handler\ncsrw mtvec, t0\nli t1, 1\nlw t2, 0(t1)\n{EXIT}"
    "handler: csrw mscratch, t3\ncsrr t3, mepc\naddi t3, t3, 4\ncsrw mepc, t3\nmret",
]


def twin(template, side):
    return "".join(line.split("|")[side].strip() + "\n" for line in template.splitlines())


def marked(source, mark):
    return next(number for number, line in enumerate(source.splitlines(), 1) if mark in line)


@pytest.fixture(scope="module", params=["virt", "hifive1"])
def checking(request):
    with Terminal(request.param) as terminal:
        terminal.command("check on")
        yield terminal


@pytest.mark.parametrize("message", TWINS)
def test_a_fault_is_found_and_its_twin_passes(checking, message):
    faulty = twin(TWINS[message], 0)
    said = checking.run(faulty)
    assert re.search(rf":{marked(faulty, '#!')}:.* error: .*{message}", said), said
    assert re.search(rf":{marked(faulty, '#?')}:.* note: ", said), said
    assert checking.run(twin(TWINS[message], -1)).lstrip("1\n").startswith("exited with 0")


@pytest.mark.parametrize("source", CORRECT)
def test_unusual_programs_pass(checking, source):
    assert checking.run(source + "\n").startswith("exited with 0")


def test_going_back_neither_repeats_nor_invents_findings(checking):
    assert "is a temporary" in checking.run(twin(TWINS["t1 is a temporary"], 0))
    checking.command("back 3")
    assert checking.command("continue").startswith("exited with 0")


def test_a_call_made_from_the_prompt(checking):
    checking.command("new")
    checking.paste(f"done: {EXIT}f: li s4, 1\nret\n")
    for command in ("set pc f", "set ra done", "check call"):
        checking.command(command)
    assert "s4 is not restored" in checking.command("run")


def test_a_service_that_writes_past_the_heap():
    source = f"li a0, 4\nli a7, 9\necall\nli a1, 64\nli a7, 8\necall\n{EXIT}"
    assert run_source(source, "--check", stdin="ab\n").returncode == 0
    assert b"past the end of the heap" in run_source(source, "--check", stdin="abcdefg\n").stderr


def test_the_host_command_lists_every_finding_and_fails():
    result = run_source(f"mv a0, t1\nadd a0, a0, t2\nli a7, 1\necall\n{EXIT}", "--check")
    assert (result.returncode, result.stdout, result.report["status"]) == (123, b"0", "fault")
    errors = [item for item in result.report["diagnostics"] if item["severity"] == "error"]
    assert [item["line"] for item in errors] == [1, 2]


def test_an_endless_loop_after_a_finding_ends():
    result = run_source(f"{CALL}f: jal g\nret\ng: ret\n", "--check")
    assert result.returncode == 123 and b"check stopped the program" in result.stderr


@pytest.mark.parametrize("level", ["-O0", "-O1", "-O2", "-O3", "-Os", "-Og"])
def test_compiled_code_has_no_findings(level, tmp_path):
    output = tmp_path / "idioms.s"
    subprocess.run([CROSS + "gcc", "--specs=picolibc.specs", "-march=rv32imfd", "-mabi=ilp32d",
                    level, "-S", ROOT / "tests/data/debug/idioms.c", "-o", output], check=True)
    result = rvbox("run", "--check", output)
    assert (result.returncode, result.stdout) == (0, b"total 697\n"), result.stderr
