/* The layout that rvbox gives to sections. */
SECTIONS {
    .text 0x00400000 : { *(.text) *(.text.*) } =0
    .data 0x10010000 : {
        *(.data) *(.data.* .rodata* .srodata* .sdata*)
        *(SORT_BY_INIT_PRIORITY(.init_array.*)) *(.init_array) *(.fini_array)
    }
    .bss : { *(.bss* .sbss*) }
}
