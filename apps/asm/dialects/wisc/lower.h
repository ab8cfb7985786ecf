// WISC's machine instructions, each emitted as one slot of RV32 code. Registers are RV32 numbers.
#pragma once

#include "apps/asm/assembler.h"
#include "apps/asm/dialects/wisc/layout.h"

// A last operand that may be a register or a number.
typedef struct WiscSource {
    int reg; // negative for a number
    int32_t number;
} WiscSource;

typedef struct WiscTarget {
    Value value;
    Span name;
} WiscTarget;

// The slot at address 0, where `trap` leads.
bool lower_halt(Assembler *as);

// `op` is the RV32 instruction for two registers.
bool lower_arithmetic(Assembler *as, Op op, int rd, int rs, WiscSource source);

// LUI alone, and LUI with LLI.
bool lower_load_high(Assembler *as, int rd, const WiscTarget *constant);
bool lower_load_constant(Assembler *as, int rd, const WiscTarget *constant);

// `op` is OP_LHU or OP_SH.
bool lower_memory(Assembler *as, Op op, int data, int base, WiscSource offset, bool increments);

typedef enum { IF_ZERO, IF_NOT_ZERO, IF_NEGATIVE, IF_NOT_POSITIVE, IF_LEFT_AFTER_DECREMENT } When;
bool lower_branch(Assembler *as, When when, int rs, const WiscTarget *target);
bool lower_jump(Assembler *as, const WiscTarget *target);
bool lower_call(Assembler *as, const WiscTarget *target);
bool lower_return(Assembler *as);

bool lower_print_number(Assembler *as, int rs);
bool lower_print_byte(Assembler *as, int rs);
