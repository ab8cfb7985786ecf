# rvbox: machine venus
#define A (1 + \
2)
#include "x"
#if defined(A) && !B
#HOOK
#elif A
loop-end:: c.beqz a0, loop-end
#else
#undef A
#endif
0x00700593
c.lwsp a0, 4(sp)
1: auipc t0, %got_pcrel_hi(_end)
lw t0, %pcrel_lo(1b)(t0)
.file 1 "a.c"
.loc 1 2
.globl main
main: call printf
