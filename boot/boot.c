// From reset to main, and what the linker's layout tells the kernel.
#include "kernel/board.h"
#include "kernel/cpu.h"
#include "kernel/cpu/hart.h"
#include "kernel/cpu/layout.h"
#include "kernel/cpu/riscv.h"
#include "kernel/limits.h"

#include <string.h>

int main(void);

static size_t distance(const void *start, const void *end) {
    return (uintptr_t)end - (uintptr_t)start;
}

OUT_OF_LINE static void start_up(void) {
    memcpy(data_start, data_image, distance(data_start, data_end));
    memset(bss_start, 0, distance(bss_start, bss_end));
    __asm__ volatile("fence.i" ::: "memory"); // .data holds code too
    if (BOARD_HAS_FPU)
        CSR_SET(mstatus, MSTATUS_FS);
    board_init();
    sandbox_probe();
    CSR_SET(mie, MIE_EXTERNAL);
    cpu_restore_interrupts(true);
}

_Noreturn void boot(void) {
    start_up();
    main();
    board_power_off();
    _start();
}

void board_free_memory(uint8_t **start, uint8_t **end) {
    *start = bss_end;
    *end = (uint8_t *)((uintptr_t)ram_end - board.absent_ram);
}

size_t board_stack_peak(void) {
    const uint32_t *word = stack_bottom;
    while (*word == STACK_PAINT)
        word++;
    return distance(word, stack_top);
}

size_t board_stack_size(void) {
    return distance(stack_bottom, stack_top);
}
