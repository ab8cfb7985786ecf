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
    "fa0 holds a single, and is read as a double": f"""fcvt.s.w fa0, zero #? | fcvt.d.w fa0, zero
        fadd.d fa1, fa0, fa0 #!
        {EXIT}""",
    "ft0 holds a double, and is read as a single": f"""fcvt.d.w ft0, sp #? | fcvt.s.w ft0, sp
        fsw ft0, 0(gp) #!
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


def test_a_service_reads_a_single_as_a_double():
    result = run_source("fcvt.s.w fa0, zero\nli a7, 3\necall\n", "--check")
    assert result.returncode == 123 and b"fa0 holds a single" in result.stderr


VENUS_HEAP = "".join(f"{name}: mv a2, a1\nmv a1, a0\nli a0, 0x3cc\nli a6, {number}\necall\nret\n"
                     for number, name in enumerate(["malloc", "calloc", "realloc", "free"], 1))
ALLOCATORS = {"venus": (VENUS_HEAP, "li a0, 10", "--machine", "venus"),
              "library": ("", "li a7, 10", "--libc")}

# Each starts with a block of 10 bytes in s0, from line 4. Marks and twins are as above.
HEAP_TWINS = {
    "offset 10 of a block of 10 bytes": "sb zero, 10(s0) #! | sb zero, 9(s0)\n@free",
    "heap overflow": "sw zero, 8(s0) #! | sh zero, 8(s0)\n@free",
    "offset -1 of a block": "sb zero, -1(s0) #! | nop\n@free",
    "use after free": "sw zero, 0(s0)\n@free\nlw t0, 0(s0) #! | nop",
    "in a block of 10 bytes that was freed":
        "li a0, 1\nli a1, 8\njal calloc\nmv s1, a0\nlw t0, 4(s1)\nmv a0, s0\nli a1, 2000\n"
        "jal realloc\nsw zero, 4(s0) #! | sw zero, 1996(a0)\njal free\nmv a0, s1\njal free",
    "10 bytes that was freed":
        "@free\nli a0, 10\njal malloc\nsw zero, 0(s0) #! | sw zero, 0(a0)\njal free",
    "double free": "@free\nmv a0, s0\njal free #! | nop",
    "invalid free": "addi a0, s0, 4 | mv a0, s0\njal free #!",
    "is read, but was never written": "nop | sb zero, 5(s0)\nlw t0, 4(s0) #!\n@free",
    "leak: 10 bytes in 1 block": "mv a0, s0\nnop | jal free",
}


@pytest.mark.parametrize("message", HEAP_TWINS)
@pytest.mark.parametrize("allocator", ALLOCATORS)
def test_mistakes_with_malloc(allocator, message):
    functions, leave, *options = ALLOCATORS[allocator]
    template = (".text\nmain:\nli a0, 10\njal malloc\nmv s0, a0\n"
                + HEAP_TWINS[message].replace("@free", "mv a0, s0\njal free")
                + f"\n{leave}\necall\n{functions}")
    faulty = twin(template, 0)
    result = run_source(faulty, "--check", *options)
    first = next(item for item in result.report["diagnostics"] if item["severity"] == "error")
    assert message in first["message"] and result.returncode == 123
    assert first["line"] == (4 if "leak" in message else marked(faulty, "#!"))
    result = run_source(twin(template, -1), "--check", *options)
    assert (result.returncode, result.stderr) == (0, b"")


def test_an_overflow_inside_the_library_is_placed_at_the_call():
    result = run_source('.data\nname: .string "eleven long"\n.text\nli a0, 11\njal malloc\n'
                        f"la a1, name\njal strcpy\njal free\n{EXIT}", "--check", "--libc")
    assert b"main.s:7: error: heap overflow" in result.stderr


@pytest.mark.parametrize("body, message", [
    ("li s0, 1", "s0 is written, but has not been saved"),
    ("mv a0, t0", "t0 is read, but is not set"),
    ("addi sp, sp, -4", "sp is not restored"),
    ("sw s0, -4(sp)\nli s0, 1\nlw s0, -4(sp)\nlw t0, -64(sp)", "exited with 0"),
])
def test_venuss_own_rules(booted, body, message):
    booted.command("check venus")
    assert message in booted.run(f".globl f\nli t0, 1\n{CALL}f: {body}\nret\n")


@pytest.fixture(scope="module")
def booted():
    with Terminal("virt") as terminal:
        yield terminal


@pytest.mark.parametrize("message", TWINS)
def test_the_quick_loop_finds_the_same(booted, message):
    """`check all` runs without the debugger, so most instructions skip the full hooks."""
    booted.command("check all")
    faulty = twin(TWINS[message], 0)
    said = booted.run(faulty)
    assert re.search(rf":{marked(faulty, '#!')}:.* error: .*{message}", said), said
    assert re.search(rf":{marked(faulty, '#?')}:.* note: ", said), said
    assert "error" not in booted.run(twin(TWINS[message], -1))
