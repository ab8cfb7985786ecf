// The IMAGE_DEF block, which the boot ROM looks for in the first 4 KiB of the flash.
    .section .boot_header, "a"
    .balign 4
    .word 0xffffded3                // start of a block
    .word 0x11010142                // image type: executable, RISC-V, RP2350
    .word 0x00000344                // entry point:
    .word _start, stack_top
    .word 0x000004ff                // last item; the others took 4 words
    .word 0                         // the next block is this one
    .word 0xab123579                // end of the block
