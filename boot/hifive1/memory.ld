/* SiFive's boot loader owns the first 64 KiB of the flash, and jumps to what follows. */
MEMORY {
    ROM (rx) : ORIGIN = 0x20010000, LENGTH = 4M - 64K
    RAM (rwx) : ORIGIN = 0x80000000, LENGTH = 16K
}
STACK_SIZE = 2816;
SANDBOX_STACK_SIZE = 1280;

/* With no translator to claim gp, it reaches every variable in one instruction. */
__global_pointer$ = ORIGIN(RAM) + STACK_SIZE + 2048 - 16;
