// Writes a decoded instruction as text that GNU as would assemble to the same word.
#include "apps/isa/isa.h"

#include <stdio.h>
#include <string.h>

enum { OPERAND_SIZE = 16, ROUND_DYNAMIC = 7 };

static char *write_fence_set(char *text, unsigned set) {
    for (int bit = 0; bit < 4; bit++)
        if (set & 8u >> bit)
            *text++ = "iorw"[bit];
    return set ? text : stpcpy(text, "0");
}

static void write_fence(char *text, uint32_t word) {
    text = stpcpy(write_fence_set(text, word >> 24 & 15), ", ");
    *write_fence_set(text, word >> 20 & 15) = '\0';
}

// The operand's fixed name, if it has one: empty for the default rounding mode.
static const char *operand_name(const Insn *insn, const OperandInfo *operand) {
    unsigned rounding = insn->word >> AT_FUNCT3 & 7;
    switch (operand->takes) {
    case TAKES_REGISTER:
    case TAKES_FLOAT_REGISTER: return isa_register_names[isa_operand_register(operand, insn->word)];
    case TAKES_CSR: return isa_csr_name((uint32_t)insn->imm);
    case TAKES_ROUNDING: return rounding == ROUND_DYNAMIC ? "" : isa_rounding_names[rounding];
    default: return NULL;
    }
}

static void write_operand(char text[OPERAND_SIZE], const Insn *insn, Takes takes, uint32_t pc) {
    const char *base = isa_register_names[insn->rs1];
    switch (takes) {
    case TAKES_MEMORY: snprintf(text, OPERAND_SIZE, "%d(%s)", (int16_t)insn->imm, base); break;
    case TAKES_BASE: snprintf(text, OPERAND_SIZE, "(%s)", base); break;
    case TAKES_BRANCH:
    case TAKES_JUMP: snprintf(text, OPERAND_SIZE, "0x%08x", pc + (uint32_t)insn->imm); break;
    case TAKES_UPPER: snprintf(text, OPERAND_SIZE, "0x%x", (uint32_t)insn->imm >> 12); break;
    case TAKES_CSR: snprintf(text, OPERAND_SIZE, "0x%x", (uint32_t)insn->imm); break;
    case TAKES_FIVE_BITS: snprintf(text, OPERAND_SIZE, "%u", insn->word >> AT_RS1 & 31); break;
    case TAKES_ROUNDING: snprintf(text, OPERAND_SIZE, "%u", insn->word >> AT_FUNCT3 & 7); break;
    case TAKES_FENCE_SET: write_fence(text, insn->word); break;
    default: snprintf(text, OPERAND_SIZE, "%d", insn->imm); break;
    }
}

void isa_disassemble(char text[ISA_TEXT_SIZE], const Insn *insn, uint32_t pc) {
    static const char *const orderings[] = {"", ".rl", ".aq", ".aqrl"};
    if (insn->op == OP_ILLEGAL) {
        snprintf(text, ISA_TEXT_SIZE, ".word 0x%08x", insn->word);
        return;
    }
    const OpInfo *info = &isa_ops[insn->op];
    text = stpcpy(text, info->mnemonic);
    if (insn->kind == CLASS_ATOMIC)
        text = stpcpy(text, orderings[insn->word >> 25 & 3]);
    const char *letters = isa_forms[info->form].operands;
    for (const char *letter = letters; *letter; letter++) {
        char operand[OPERAND_SIZE];
        const char *name = operand_name(insn, isa_operand(*letter));
        if (!name)
            write_operand(operand, insn, isa_operand(*letter)->takes, pc);
        if (!name || *name)
            text = stpcpy(stpcpy(text, letter == letters ? " " : ", "), name ? name : operand);
    }
}
