"""Making ELF files with the GNU tools."""

import subprocess

from harness import CROSS

ASSEMBLY = """
    .globl _start
_start:
    la a0, message; li a7, 4; ecall
    lw s0, forty
    la t0, zeros + 4000; lw t1, 0(t0); add s0, s0, t1
    li a0, 100000; li a7, 9; ecall
    sw s0, 96(a0); lw s0, 96(a0)
    sw s0, -8(sp); lw a0, -8(sp)
finish:
    addi a0, a0, 2
    sw a0, forty, t0
    li a7, 93; ecall
    .section .rodata
message: .string "ok"
    .data
    .align 2
forty: .word 40
    .bss
    .align 2
zeros: .space 4096
"""


def link(folder, *options, source=ASSEMBLY, name="a.elf"):
    (folder / "a.s").write_text(source)
    subprocess.run([CROSS + "gcc", "-march=rv32imac", "-mabi=ilp32", "-nostdlib", *options,
                    "-Wl,--no-warn-rwx-segments", "a.s", "-o", name], cwd=folder, check=True)
    return folder / name
