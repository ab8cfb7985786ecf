/* QEMU loads the image into the start of RAM. Every boundary that PMP guards is on a page boundary,
 * because QEMU checks each access to a split page in software. */
MEMORY {
    ROM (rx) : ORIGIN = 0x80000000, LENGTH = 2M
    RAM (rwx) : ORIGIN = 0x80200000, LENGTH = 510M
}
STACK_SIZE = 124K;
SANDBOX_STACK_SIZE = 64K;
INTERRUPT_STACK_SIZE = 4K;
