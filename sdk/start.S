// The entry of a C program. rvbox gives the arguments' count in a0 and their list in a1.

    .section .text.start, "ax"
    .globl _start
_start:
    .option push
    .option norelax
    la gp, __global_pointer$
    la tp, __tls_base
    .option pop
    andi sp, sp, -16
    tail __rvbox_start
