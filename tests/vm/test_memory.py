"""Memory maps: how much can be used, flat memory, and the guest's own protection."""

import subprocess

import pytest

from harness import CROSS, TIME_LIMIT, run_source

PRINT_AND_EXIT = "li a7, 1\necall\nli a7, 10\necall\n"


def fill_and_count(size):
    """Writes a word to each page from a0 on, then adds them up."""
    return f"""
        li t0, {size}
        add t1, a0, t0
        li t2, 4096
        li t3, 1
        mv t0, a0
fill:   sw t3, 0(t0)
        add t0, t0, t2
        bltu t0, t1, fill
        mv t0, a0
        li a0, 0
count:  lw t3, 0(t0)
        add a0, a0, t3
        add t0, t0, t2
        bltu t0, t1, count
        {PRINT_AND_EXIT}"""


@pytest.mark.parametrize("start, size", [
    (".data\narray: .space 16777216\n.text\nla a0, array\n", 16 << 20),
    ("li a0, 0x2000000\nli a7, 9\necall\n", 32 << 20)])
def test_data_and_heap_may_be_large(start, size):
    assert run_source(start + fill_and_count(size)).stdout == str(size // 4096).encode()


def test_a_wild_pointer_past_the_data_still_faults():
    result = run_source("lui t0, 0x10800\nsw t0, 0(t0)\n", "--board", "native")
    assert result.returncode == 123 and b"unmapped" in result.stderr


def test_flat_memory_is_as_quick_when_misaligned():
    source = """
        lui s0, 0x23456
        addi s0, s0, 1
        li s1, 1000000
loop:   lw t0, 0(s0)
        addi t0, t0, 1
        sw t0, 0(s0)
        addi s1, s1, -1
        bnez s1, loop
        lw a0, 0(s0)
        """ + PRINT_AND_EXIT
    result = run_source(source, "--machine", "ripes", "--count")
    assert result.stdout.startswith(b"1000000")
    assert result.report["firmware_instructions"] < 4 * result.report["instructions"]


# U-mode tries a load and a store at each word of `area`. The handler prints each cause.
PMP_PROGRAM = """
        .globl _start
_start: la t0, caught
        csrw mtvec, t0
        la s0, area
        srli t0, s0, 2
        csrw pmpaddr0, t0       # everything below: the code
        addi t1, t0, 1
        csrw pmpaddr1, t1       # word 1 alone, read-only
        addi t1, t0, 4 + 1
        csrw pmpaddr2, t1       # words 4 to 7, read and write
        addi t1, t0, 10
        csrw pmpaddr3, t1       # above entry 2's address up to word 9, read-only
        li t0, 0x091b110d
        csrw pmpcfg0, t0
        la t0, user
        csrw mepc, t0
        addi s1, s0, 48
        li s2, 0x10000000
        mret
user:   lw t2, 0(s0)
        sw t2, 0(s0)
        ecall
        addi s0, s0, 4
        bne s0, s1, user
        jr s1
caught: csrr t0, mcause
        addi t1, t0, 'a'
        sb t1, 0(s2)
        li t1, 1
        beq t0, t1, done
        csrr t0, mepc
        addi t0, t0, 4
        csrw mepc, t0
        mret
done:   li t0, 0x100000
        li t1, 0x5555
        sw t1, 0(t0)
off:    j off
        .balign 4096
area:   .space 64
"""


def test_pmp_keeps_user_mode_out_as_on_qemu(tmp_path):
    elf = tmp_path / "pmp.elf"
    subprocess.run([CROSS + "gcc", "-march=rv32im_zicsr", "-mabi=ilp32", "-mno-relax", "-nostdlib",
                    "-Ttext=0x80000000", "-x", "assembler", "-", "-o", elf],
                   input=PMP_PROGRAM.encode(), check=True)
    expected = subprocess.run(["qemu-system-riscv32", "-M", "virt", "-bios", elf, "-nographic"],
                              stdin=subprocess.DEVNULL, capture_output=True, check=True,
                              timeout=TIME_LIMIT).stdout
    assert expected.startswith(b"fhihifhi") and expected.endswith(b"b")
    result = run_source(PMP_PROGRAM, "--machine", "virt", "--board", "native")
    assert result.stdout == expected, result.stderr
