// The addresses that linker.ld defines.
#pragma once

#include <stdint.h>

extern const uint8_t rom_start[], data_image[], rom_end[];
extern uint32_t stack_bottom[], sandbox_stack_top[], stack_top[];
extern uint8_t data_start[], data_end[], bss_start[], bss_end[], ram_end[];

_Noreturn void _start(void);
