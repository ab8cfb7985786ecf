// Sets gp for the kernel: to __global_pointer$ on a board that defines it, and to 0 on the others.
.macro load_global_pointer
    .weak __global_pointer$
    .option push
    .option norelax // or the linker would shorten this to a use of gp itself
    lui     gp, %hi(__global_pointer$)
    addi    gp, gp, %lo(__global_pointer$)
    .option pop
.endm
