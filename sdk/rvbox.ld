/* Links a C program for rvbox's default memory map. The loader places the data and clears the
   rest, so nothing is copied at start-up. */

ENTRY(_start)

PHDRS
{
    text PT_LOAD FLAGS(5);
    data PT_LOAD FLAGS(6);
    tls PT_TLS;
}

SECTIONS
{
    . = 0x00400000;
    .text : { KEEP(*(.text.start)) *(.text .text.*) } :text

    . = 0x10010000;
    .rodata : { *(.rodata .rodata.*) } :data
    .init_array : ALIGN(4) {
        __preinit_array_start = .;
        KEEP(*(.preinit_array))
        __preinit_array_end = .;
        __init_array_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
        __init_array_end = .;
        /* Newer versions of picolibc run the two lists as one. */
        __bothinit_array_start = __preinit_array_start;
        __bothinit_array_end = __init_array_end;
        __fini_array_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*) .fini_array))
        KEEP(*(.fini_array_onexit)) /* where newer versions run the atexit functions */
        __fini_array_end = .;
    } :data
    .data : {
        *(.data .data.* .got .got.*)
        __global_pointer$ = . + 0x800;
        *(.srodata .srodata.* .sdata .sdata.*)
    } :data

    /* The one thread uses its variables (errno, for one) in place. The linker would give .tbss no
       room of its own. */
    . = ALIGN(64);
    __tls_base = .;
    .tdata : { *(.tdata .tdata.*) } :data :tls
    .tbss : { *(.tbss .tbss.* .tcommon) } :data :tls
    . = ADDR(.tbss) + SIZEOF(.tbss);

    .bss : { *(.sbss .sbss.* .bss .bss.* COMMON) } :data

    /DISCARD/ : { *(.eh_frame .eh_frame.* .note .note.*) }
}
