// The C extension: each 16-bit instruction is another spelling of a 32-bit one.
#include "apps/isa/isa.h"

// Bits high..low of the instruction, moved to start at bit `to`.
static int32_t bits(uint32_t half, int high, int low, int to) {
    return (int32_t)((half >> low & ((2u << (high - low)) - 1)) << to);
}

// Bit 12 is the sign of every signed immediate; `to` is its place there.
static int32_t sign(uint32_t half, int to) {
    return -bits(half, 12, 12, to);
}

static unsigned short_register(uint32_t half, int low) {
    return REG_S0 + (half >> low & 7);
}

static int32_t small_immediate(uint32_t half) {
    return sign(half, 5) | bits(half, 6, 2, 0);
}

// Loads and stores by the low two bits of funct3, in quadrants 0 and 2 alike.
static const Op loads[] = {OP_ILLEGAL, OP_FLD, OP_LW, OP_FLW};
static const Op stores[] = {OP_ILLEGAL, OP_FSD, OP_SW, OP_FSW};

static uint32_t expand_quadrant_0(uint32_t half, unsigned funct3) {
    unsigned data = short_register(half, 2), base = short_register(half, 7), width = funct3 & 3;
    if (funct3 == 0) {
        int32_t imm = bits(half, 12, 11, 4) | bits(half, 10, 7, 6) | bits(half, 6, 6, 2) |
                      bits(half, 5, 5, 3);
        return imm ? isa_encode(OP_ADDI, data, REG_SP, 0, imm) : 0;
    }
    int32_t offset = bits(half, 12, 10, 3) |
                     (width == 1 ? bits(half, 6, 5, 6) : bits(half, 6, 6, 2) | bits(half, 5, 5, 6));
    return isa_encode(funct3 < 4 ? loads[width] : stores[width], data, base, data, offset);
}

static uint32_t expand_arithmetic(uint32_t half) {
    static const Op shifts[] = {OP_SRLI, OP_SRAI}, pairs[] = {OP_SUB, OP_XOR, OP_OR, OP_AND};
    unsigned rd = short_register(half, 7), group = half >> 10 & 3;
    if (group == 2)
        return isa_encode(OP_ANDI, rd, rd, 0, small_immediate(half));
    if (sign(half, 0))
        return 0; // RV64 only
    if (group < 2)
        return isa_encode(shifts[group], rd, rd, 0, small_immediate(half));
    return isa_encode(pairs[half >> 5 & 3], rd, rd, short_register(half, 2), 0);
}

static uint32_t expand_upper(uint32_t half, unsigned rd) {
    if (small_immediate(half) == 0)
        return 0;
    if (rd != REG_SP)
        return isa_encode(OP_LUI, rd, 0, 0, small_immediate(half) * 4096);
    return isa_encode(OP_ADDI, REG_SP, REG_SP, 0,
                      sign(half, 9) | bits(half, 6, 6, 4) | bits(half, 5, 5, 6) |
                          bits(half, 4, 3, 7) | bits(half, 2, 2, 5));
}

static int32_t jump_offset(uint32_t half) {
    return sign(half, 11) | bits(half, 11, 11, 4) | bits(half, 10, 9, 8) | bits(half, 8, 8, 10) |
           bits(half, 7, 7, 6) | bits(half, 6, 6, 7) | bits(half, 5, 3, 1) | bits(half, 2, 2, 5);
}

static int32_t branch_offset(uint32_t half) {
    return sign(half, 8) | bits(half, 11, 10, 3) | bits(half, 6, 5, 6) | bits(half, 4, 3, 1) |
           bits(half, 2, 2, 5);
}

static uint32_t expand_quadrant_1(uint32_t half, unsigned funct3) {
    unsigned rd = half >> 7 & 31;
    switch (funct3) {
    case 0: return isa_encode(OP_ADDI, rd, rd, 0, small_immediate(half));
    case 1: return isa_encode(OP_JAL, REG_RA, 0, 0, jump_offset(half));
    case 2: return isa_encode(OP_ADDI, rd, REG_ZERO, 0, small_immediate(half));
    case 3: return expand_upper(half, rd);
    case 4: return expand_arithmetic(half);
    case 5: return isa_encode(OP_JAL, REG_ZERO, 0, 0, jump_offset(half));
    default:
        return isa_encode(funct3 == 6 ? OP_BEQ : OP_BNE, 0, short_register(half, 7), REG_ZERO,
                          branch_offset(half));
    }
}

// c.jr, c.mv, c.ebreak, c.jalr and c.add.
static uint32_t expand_register_form(uint32_t half, unsigned rd, unsigned rs2) {
    bool high = sign(half, 0) != 0;
    if (rs2 != 0)
        return isa_encode(OP_ADD, rd, high ? rd : REG_ZERO, rs2, 0);
    if (rd != 0)
        return isa_encode(OP_JALR, high ? REG_RA : REG_ZERO, rd, 0, 0);
    return high ? isa_ops[OP_EBREAK].match : 0;
}

static uint32_t expand_quadrant_2(uint32_t half, unsigned funct3) {
    unsigned rd = half >> 7 & 31, rs2 = half >> 2 & 31, width = funct3 & 3;
    int wide = width == 1; // a double's offset gives up its lowest bit for one more at the top
    if (funct3 == 0)
        return sign(half, 0) ? 0 : isa_encode(OP_SLLI, rd, rd, 0, (int32_t)rs2);
    if (funct3 == 4)
        return expand_register_form(half, rd, rs2);
    if (funct3 > 4)
        return isa_encode(stores[width], 0, REG_SP, rs2,
                          bits(half, 12, 9 + wide, 2 + wide) | bits(half, 8 + wide, 7, 6));
    if (loads[width] == OP_LW && rd == 0)
        return 0;
    return isa_encode(loads[width], rd, REG_SP, 0,
                      bits(half, 12, 12, 5) | bits(half, 6, 4 + wide, 2 + wide) |
                          bits(half, 3 + wide, 2, 6));
}

uint32_t isa_expand(uint16_t half) {
    switch (half & 3) {
    case 0: return expand_quadrant_0(half, half >> 13);
    case 1: return expand_quadrant_1(half, half >> 13);
    case 2: return expand_quadrant_2(half, half >> 13);
    default: return 0;
    }
}

// Tries each of the 2,048 instructions of the group, so that the formats are written only once.
bool isa_compress(uint32_t word, uint16_t group, uint16_t *half) {
    for (uint32_t fields = 0; fields < 1 << 11; fields++) {
        *half = (uint16_t)((group & ISA_GROUP_MASK) | fields << 2);
        if (isa_expand(*half) == word)
            return true;
    }
    return false;
}
