// The list of machines, and what several of them share.
#include "apps/machines/machines.h"

#include "apps/isa/isa.h"
#include "kernel/facts.h"

// A compiler's output is first assembled for the first machine here with GNU's dialect.
const Machine *const machines[] = {
    &machine_rars,    &machine_linux, &machine_venus,  &machine_ripes,
#if BOARD_HAS_FRAME_BUFFERS
    &machine_fpgrars,
#endif
#if BOARD_HAS_OTHER_CHIPS
    &machine_virt,    &machine_pico2, &machine_de1soc,
#endif
    &machine_hifive1, &machine_jim,   &machine_wisc,   NULL,
};

const Terms terms_riscv = {
    .register_count = 32,
    .register_names = isa_register_names,
    .find_register = isa_find_register,
    .word_bytes = 4,
    .native = true,
};
