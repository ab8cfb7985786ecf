/* SiFive's boot loader owns the first 64 KiB of the flash, and jumps to what follows. */
MEMORY {
    ROM (rx) : ORIGIN = 0x20010000, LENGTH = 4M - 64K
    RAM (rwx) : ORIGIN = 0x80000000, LENGTH = 16K
}
/* Beside the sandbox, the kernel goes deepest when the host's console debugs a guest that reads a
 * line: about 1,500 bytes. tests/boards/test_stack.py takes that path. */
STACK_SIZE = 2800;
SANDBOX_STACK_SIZE = 1280;
INTERRUPT_STACK_SIZE = 304;

/* With no translator to claim gp, it reaches every variable in one instruction. */
__global_pointer$ = ORIGIN(RAM) + STACK_SIZE + INTERRUPT_STACK_SIZE + 2048 - 16;
