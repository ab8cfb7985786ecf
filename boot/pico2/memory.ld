/* The firmware has the first MiB of the flash; flash.c keeps files in the rest. PMP has only
 * aligned powers of two here, so ROM and the sandbox's stack are each one. */
MEMORY {
    ROM (rx) : ORIGIN = 0x10000000, LENGTH = 1M
    RAM (rwx) : ORIGIN = 0x20000000, LENGTH = 520K
}
STACK_SIZE = 19K;
SANDBOX_STACK_SIZE = 8K;
INTERRUPT_STACK_SIZE = 1K;
