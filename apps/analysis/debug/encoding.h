// The fields of an instruction's word, for explaining how it is encoded.
#pragma once

#include "apps/isa/isa.h"

typedef enum {
    ROLE_CODE,
    ROLE_RD,
    ROLE_RS1,
    ROLE_RS2,
    ROLE_RS3,
    ROLE_IMMEDIATE,
    ROLE_ROUNDING,
    ROLE_CSR,
    ROLE_NUMBER
} FieldRole;

typedef struct Field {
    const char *name;
    uint8_t high, low;
    uint8_t role; // FieldRole
    uint8_t from; // the lowest bit of the immediate that it holds
} Field;

// From bit 31 down. The last is the opcode, and EACH_FIELD stops after it.
const Field *encoding_fields(const Insn *insn);

#define EACH_FIELD(field, fields)                                                                  \
    for (const Field *(field) = (fields); (field); (field) = (field)->low ? (field) + 1 : NULL)

static inline unsigned field_width(const Field *field) {
    return field->high - field->low + 1u;
}

static inline uint32_t field_value(const Field *field, uint32_t word) {
    return word >> field->low & ((1u << field_width(field)) - 1);
}

// The name of the register, rounding mode or CSR that a field holds, or "".
const char *field_meaning(const Field *field, const Insn *insn);
