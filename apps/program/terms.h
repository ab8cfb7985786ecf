// How a machine's own programs name registers and addresses. A machine that is not RISC-V is laid
// over RV32, and these convert between its view and the guest's.
#pragma once

#include "apps/program/program.h"

typedef struct Terms {
    unsigned register_count;         // how many `regs` and `view` show
    const uint8_t *register_numbers; // each one's number in isa.h, or NULL if it is its index
    const char (*register_names)[5]; // by that number
    int (*find_register)(const char *name, size_t length);
    uint8_t word_bytes;
    // The machine's address n is the guest's n << address_shift, and its instruction n is at
    // code_base + (n << code_shift).
    uint8_t address_shift, code_shift;
    uint32_t code_base;
    bool native; // its programs are RISC-V, so that their instructions are worth showing
} Terms;

static inline const Terms *terms_of(const Program *program) {
    return program->machine->terms;
}

static inline int terms_digits(const Terms *terms) {
    return 2 * terms->word_bytes;
}

static inline unsigned terms_register(const Terms *terms, unsigned index) {
    return terms->register_numbers ? terms->register_numbers[index] : index;
}

static inline uint32_t terms_unsigned(const Terms *terms, uint32_t value) {
    return value & UINT32_MAX >> (32 - 8 * terms->word_bytes);
}

static inline int32_t terms_signed(const Terms *terms, uint32_t value) {
    unsigned unused = 32 - 8u * terms->word_bytes;
    return (int32_t)(value << unused) >> unused;
}

static inline uint32_t terms_to_guest(const Terms *terms, uint32_t address) {
    return terms_unsigned(terms, address) << terms->address_shift;
}

static inline uint32_t terms_to_code(const Terms *terms, uint32_t address) {
    return terms->code_base + (terms_unsigned(terms, address) << terms->code_shift);
}

static inline uint32_t terms_from_guest(const Terms *terms, uint32_t address) {
    return address >= terms->code_base ? (address - terms->code_base) >> terms->code_shift
                                       : address >> terms->address_shift;
}

// Whether the machine's own programs can name that place in the guest's data.
static inline bool terms_reaches(const Terms *terms, uint32_t address) {
    return terms_to_guest(terms, address >> terms->address_shift) == address;
}
