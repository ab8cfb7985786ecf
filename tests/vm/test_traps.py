"""The guest's traps and CSRs, against QEMU for M-mode and against RARS for user traps."""

import subprocess

import pytest

from harness import CROSS, ROOT, TIME_LIMIT, rars_jar, run_source

DATA = ROOT / "tests" / "data" / "traps"
ENGINES = ("interpret", "translate")

# Each macro is the same length on both sides, so that the offsets agree.
ON_RVBOX = """
.macro put_char
    li a7, 11
    ecall
.endm
.macro power_off
    li a7, 10
    ecall
.endm
"""
ON_QEMU = """
.macro put_char
    li a7, 0x10000000
    sb a0, 0(a7)
.endm
.macro power_off
    li a7, 0x100000
    li a0, 0x5555
    sw a0, 0(a7)
9:  j 9b
.endm
"""
HANDLER = "la t0, handler\ncsrw mtvec, t0\n"


@pytest.fixture(scope="module")
def qemu_traps(tmp_path_factory):
    elf = tmp_path_factory.mktemp("qemu") / "machine.elf"
    subprocess.run([CROSS + "gcc", "-march=rv32imafd", "-mabi=ilp32", "-mno-relax", "-nostdlib",
                    "-Ttext=0x80000000", "-x", "assembler", "-", "-o", elf], check=True,
                   input=(ON_QEMU + (DATA / "machine.s").read_text()).encode())
    return subprocess.run(["qemu-system-riscv32", "-M", "virt", "-cpu",
                           "rv32,s=false,h=false,mmu=false,pmp=false", "-bios", elf, "-display",
                           "none", "-monitor", "none", "-serial", "stdio"], check=True,
                          stdin=subprocess.DEVNULL, capture_output=True, timeout=TIME_LIMIT).stdout


@pytest.mark.parametrize("engine, clock", zip(ENGINES, ("steps", "real")))
def test_machine_traps_agree_with_qemu(qemu_traps, engine, clock):
    result = run_source(ON_RVBOX + (DATA / "machine.s").read_text(), "--dialect", "gnu",
                        "--engine", engine, "--clock", clock)
    assert len(qemu_traps.splitlines()) == 33
    assert result.stdout.splitlines() == qemu_traps.splitlines(), result.stderr


@pytest.mark.parametrize("engine", ENGINES)
def test_user_traps_agree_with_rars(engine):
    result = run_source((DATA / "user.s").read_text(), "--engine", engine)
    assert result.stdout.decode() == (DATA / "user.out").read_text(), result.stderr


@pytest.mark.skipif(not rars_jar(), reason="RARS_JAR is not set")
def test_the_recorded_user_traps_are_rars_own():
    result = subprocess.run(["java", "-jar", rars_jar(), "nc", "me", DATA / "user.s"],
                            capture_output=True, check=True, timeout=TIME_LIMIT)
    assert result.stdout.decode() == (DATA / "user.out").read_text()


@pytest.mark.parametrize("source, words", [
    ("csrr t0, 0x7c0", "no such CSR"),
    ("csrw instret, t0", "read-only"),
    ("la t0, user\ncsrw mepc, t0\nmret\nuser: csrr t0, mstatus", "needs M-mode"),
    ("la t0, user\ncsrw mepc, t0\nmret\nuser: ecall", "U-mode"),
    ("li t0, 0x80\ncsrw mie, t0\ncsrsi mstatus, 8\nnop", "mtvec does not point to a handler"),
    ("csrsi uie, 1\ncsrsi uip, 1\ncsrsi ustatus, 1\nnop", "utvec does not point to a handler"),
    (HANDLER + "ebreak\nhandler: lw t0, 0(zero)", "0x00000000"),
    (HANDLER + "li a0, 4\nli a7, 4\necall\nhandler: j handler", "0x00000004"),
])
def test_what_no_handler_can_take_is_a_fault(terminal, source, words):
    said = terminal.run(source + "\n")
    assert "error" in said and words in said


def test_counters_count_and_can_be_written():
    registers = run_source("""
        nop
        rdinstret s0
        rdcycle s1
        li t0, -1
        csrw minstret, t0
        nop
        rdinstreth s2
        rdinstret s3
        li a0, 7
        li a7, 32
        ecall
        rdtime s4
        li t0, 0x0200bff8
        lw s5, 0(t0)
        rdtime s6
    """, "--clock", "steps").report["registers"]
    assert [registers[f"s{n}"] for n in range(7)] == [1, 2, 1, 1, 7, 7014, 7015]


def test_wfi_ends_the_program_when_nothing_can_wake_it():
    report = run_source("idle: wfi\nj idle\n").report
    assert (report["status"], report["instructions"]) == ("exit", 1)


def test_a_jump_to_itself_goes_on_while_interrupts_are_enabled():
    source = HANDLER + "csrwi mie, 8\ncsrsi mstatus, 8\nhandler: j handler\n"
    assert run_source(source, "--max-steps", 1000).report["status"] == "step_limit"


def test_back_undoes_interrupts_and_they_come_again_the_same(terminal):
    def state():
        return [terminal.command(line) for line in ("regs", "pins", "print mepc", "print mstatus")]

    terminal.command("clock steps")
    terminal.paste((ROOT / "examples" / "blink.s").read_text())
    terminal.command("break tick")
    terminal.command("run")
    first = state()
    for _ in range(3):
        terminal.command("continue")
    fourth = state()
    for _ in range(3):
        terminal.command("reverse")
    assert state() == first != fourth
    for _ in range(3):
        terminal.command("continue")
    assert state() == fourth
