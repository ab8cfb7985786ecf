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
static const char *operand_name(const Insn *insn, char letter) {
    unsigned rounding = insn->word >> 12 & 7;
    switch (letter) {
    case 'd':
    case 'D': return isa_register_names[insn->rd];
    case 's':
    case 'S': return isa_register_names[insn->rs1];
    case 't':
    case 'T': return isa_register_names[insn->rs2];
    case 'R': return isa_register_names[insn->rs3];
    case 'c': return isa_csr_name((uint32_t)insn->imm);
    case 'm': return rounding == ROUND_DYNAMIC ? "" : isa_rounding_names[rounding];
    default: return NULL;
    }
}

static void write_operand(char text[OPERAND_SIZE], const Insn *insn, char letter, uint32_t pc) {
    const char *base = isa_register_names[insn->rs1];
    switch (letter) {
    case 'l':
    case 'w': snprintf(text, OPERAND_SIZE, "%d(%s)", (int16_t)insn->imm, base); break;
    case 'a': snprintf(text, OPERAND_SIZE, "(%s)", base); break;
    case 'b':
    case 'j': snprintf(text, OPERAND_SIZE, "0x%08x", pc + (uint32_t)insn->imm); break;
    case 'u': snprintf(text, OPERAND_SIZE, "0x%x", (uint32_t)insn->imm >> 12); break;
    case 'c': snprintf(text, OPERAND_SIZE, "0x%x", (uint32_t)insn->imm); break;
    case 'z': snprintf(text, OPERAND_SIZE, "%u", insn->word >> 15 & 31); break;
    case 'm': snprintf(text, OPERAND_SIZE, "%u", insn->word >> 12 & 7); break;
    case 'f': write_fence(text, insn->word); break;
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
        const char *name = operand_name(insn, *letter);
        if (!name)
            write_operand(operand, insn, *letter, pc);
        if (!name || *name)
            text = stpcpy(stpcpy(text, letter == letters ? " " : ", "), name ? name : operand);
    }
}
