// The machines that a guest can be given. apps/program/machine.h says what a machine is.
#pragma once

#include "apps/program/terms.h"
#include "kernel/facts.h"

// For the parameters that a table's function type demands, and one function has no use for.
#define UNUSED __attribute__((unused))

extern const Machine machine_rars, machine_venus, machine_ripes, machine_fpgrars, machine_linux,
    machine_jim, machine_wisc;
extern const Machine machine_virt, machine_hifive1, machine_pico2, machine_de1soc;

// Those that this board has, the default first. NULL ends the list.
extern const Machine *const machines[];

// For every machine whose programs are RISC-V.
extern const Terms terms_riscv;
