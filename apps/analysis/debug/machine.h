// Small facts about a guest's instructions and memory, which the debugger's parts share.
#pragma once

#include "apps/program/terms.h"
#include "apps/vm/guest.h"

static inline bool insn_stores(const Insn *insn) {
    return insn->kind == CLASS_STORE || insn->kind == CLASS_FSTORE ||
           (insn->kind == CLASS_ATOMIC && insn->op != OP_LR_W);
}

static inline uint64_t register_bits(const Guest *guest, unsigned reg) {
    return reg < REG_F0 ? guest->x[reg] : guest->f[reg - REG_F0];
}

// False if there is no memory at that address.
bool fetch_instruction(const Guest *guest, uint32_t address, Insn *insn);

// As guest_peek, but it also sees the devices that can be read without disturbing them.
bool peek_anywhere(const Guest *guest, uint32_t address, void *bytes, size_t size);

// Whether an instruction is the first that its source line made, or has no line.
bool starts_line(const Program *program, uint32_t address);
