// The list of machines, and what several of them share.
#include "apps/machines/machines.h"

#include "apps/isa/isa.h"

const Machine *const machines[] = {&machine_rars, &machine_jim, &machine_wisc, NULL};

const Terms terms_riscv = {
    .register_count = 32,
    .register_names = isa_register_names,
    .find_register = isa_find_register,
    .word_bytes = 4,
    .native = true,
};
