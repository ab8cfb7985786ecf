// The places where a guest keeps values, and reading them without disturbing it.
#pragma once

#include "apps/program/terms.h"
#include "apps/vm/guest.h"

typedef enum { PLACE_REGISTER, PLACE_PC, PLACE_CSR, PLACE_MEMORY } PlaceKind;

typedef struct Place {
    uint32_t where; // a register as isa.h numbers them, a CSR's number, or an address
    uint8_t kind;   // PlaceKind
    uint8_t size;   // of memory: 1, 2, 4 or 8 bytes
} Place;

// False if there is no such place.
bool place_read(const Guest *guest, Place place, uint64_t *bits);

// As guest_peek, but it also sees the devices' registers.
bool peek_anywhere(const Guest *guest, uint32_t address, void *bytes, size_t size);

// False if there is no memory at that address.
bool fetch_instruction(const Guest *guest, uint32_t address, Insn *insn);

bool is_of_line(const Program *program, uint32_t address, SourceLine line);

// Whether an instruction is the first that its source line made, or has no line.
bool starts_line(const Program *program, uint32_t address);

static inline uint64_t register_bits(const Guest *guest, unsigned reg) {
    return reg < REG_F0 ? guest->x[reg] : guest->f[reg - REG_F0];
}

static inline bool insn_loads(const Insn *insn) {
    return insn->access && insn->kind != CLASS_STORE && insn->kind != CLASS_FSTORE &&
           insn->op != OP_SC_W;
}

static inline bool insn_stores(const Insn *insn) {
    return insn->kind == CLASS_STORE || insn->kind == CLASS_FSTORE ||
           (insn->kind == CLASS_ATOMIC && insn->op != OP_LR_W);
}
