/* One layout for every board. boot/<board>/memory.ld gives the regions ROM and RAM, STACK_SIZE,
 * SANDBOX_STACK_SIZE and INTERRUPT_STACK_SIZE.
 *
 *   ROM  code | constants | first values of .data              the sandbox may read and execute
 *   RAM  sandbox stack | rest of the stack | interrupt stack | .data | .bss | free memory
 *
 * The kernel may use all of the main stack, except while the sandbox runs on its lowest
 * part. It lies at the bottom of RAM, so an overflow cannot reach a variable. Translated code
 * owns gp, so only a board without it may define __global_pointer$. */

INCLUDE memory.ld
ENTRY(_start)

PHDRS {
    code PT_LOAD FLAGS(5);
    data PT_LOAD FLAGS(6);
    tls PT_TLS;
}

SECTIONS {
    .text : {
        KEEP(*(.reset))
        KEEP(*(.boot_header))
        *(.text .text.*)
    } > ROM :code

    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) } > ROM

    shell_commands : ALIGN(8) {
        __start_shell_commands = .;
        KEEP(*(shell_commands))
        __stop_shell_commands = .;
    } > ROM

    .stack (NOLOAD) : {
        stack_bottom = .;
        sandbox_stack_top = . + SANDBOX_STACK_SIZE;
        . += STACK_SIZE;
        stack_top = .;
        . += INTERRUPT_STACK_SIZE;
        interrupt_stack_top = .;
    } > RAM :NONE

    .data : ALIGN(4) {
        data_start = .;
        *(.ram_code .data .data.* .sdata .sdata.*)
        . = ALIGN(4);
        data_end = .;
    } > RAM AT > ROM :data
    data_image = LOADADDR(.data);

    /* errno. The kernel's copy starts .bss; the sandbox has its own at the top of its stack. */
    .tbss (NOLOAD) : { *(.tdata .tdata.* .tbss .tbss.*) } > RAM :tls
    ASSERT(SIZEOF(.tbss) <= 16, "thread-local variables outgrow their place on the sandbox stack")

    .bss (NOLOAD) : ALIGN(4) {
        bss_start = .;
        . += SIZEOF(.tbss);
        *(.sbss .sbss.* .bss .bss.* COMMON)
        . = ALIGN(8);
        bss_end = .;
    } > RAM :NONE

    rom_start = ORIGIN(ROM);
    rom_end = ORIGIN(ROM) + LENGTH(ROM);
    ram_end = ORIGIN(RAM) + LENGTH(RAM);
    ASSERT(ram_end - bss_end >= LENGTH(RAM) / 2, "the firmware leaves programs under half the RAM")

    /DISCARD/ : { *(.eh_frame .eh_frame_hdr) }
}
