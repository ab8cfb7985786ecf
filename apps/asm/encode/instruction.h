// From a mnemonic and its operands to words, and from a value to its place in them.
#pragma once

#include "apps/asm/expr/value.h"
#include "apps/isa/isa.h"

// How a value goes into code or data. The word's opcode tells an I from an S immediate.
typedef enum {
    FIX_NONE,
    FIX_IMMEDIATE,
    FIX_SHIFT,
    FIX_UPPER,
    FIX_HI,
    FIX_LO,
    FIX_PAIR,     // lui, then a word that takes the low 12 bits
    FIX_PCREL_LO, // the value is the address of an auipc with %pcrel_hi
    FIX_BYTE,
    FIX_HALF,
    FIX_WORD,
    FIX_DOUBLEWORD,
    // These are relative to the first word's address.
    FIX_BRANCH,
    FIX_JUMP,
    FIX_SHORT_TARGET, // of a compressed branch or jump
    FIX_PCREL_PAIR,   // auipc, then a word that takes the low 12 bits
    FIX_PCREL_HI,
    FIX_GOT_HI, // the same; the lw with its %pcrel_lo becomes an addi, as a linker may make it
} FixKind;

// One or two words that still lack a value.
typedef struct Code {
    Value value;
    Span where; // the value's text
    uint32_t words[2];
    uint8_t count;
    uint8_t fix;  // FixKind
    bool is_wide; // `value` is a CSR instruction's, and does not fit its five bits
} Code;

// patch.c. For a relative kind, `number` is the distance.
bool patch_words(Parser *parser, FixKind kind, uint32_t words[2], int64_t number, Span where);
unsigned patch_size(FixKind kind); // in bytes

static inline bool fix_is_relative(FixKind kind) {
    return kind >= FIX_BRANCH;
}

// What a pseudo-instruction adds to its own word: in front, or for the last three, after it.
typedef enum {
    EXTRA_NOTHING,
    EXTRA_LUI,          // into rs1
    EXTRA_AUIPC,        // into rs1
    EXTRA_LUI_IF_LARGE, // li
    EXTRA_SHIFT_LEFT,   // by as much as the word then shifts right
    EXTRA_THEN_NOT,     // rd = 1 - rd
    EXTRA_THEN_ZERO,    // rd = rd == 0
    EXTRA_THEN_NONZERO, // rd = rd != 0
} Extra;

// One more way to write a mnemonic. Its operands are letters of apps/isa/operands.c.
typedef struct Pseudo {
    Keyword mnemonic;
    const char *meaning;
    uint32_t bits; // fields that no operand gives
    char operands[4];
    uint8_t op, extra;
    uint8_t needs; // a Meaning without which it is not offered, or 0
} Pseudo;

// pseudo.c. Rows with one mnemonic stay together, and a row without a meaning ends a table.
extern const Pseudo pseudos[];
extern const size_t pseudo_count;
const Pseudo *pseudos_of_class(InsnClass kind); // what every load or store can do; `op` is 0

// mnemonic.c
typedef struct Mnemonic {
    uint8_t op;     // or OP_ILLEGAL
    uint8_t pseudo; // its first row plus one, or 0
} Mnemonic;

Mnemonic mnemonic_find(Span name);
Mnemonic mnemonic_search(const Keyword *keyword);

static inline const Keyword *mnemonic_keyword(Mnemonic mnemonic) {
    return mnemonic.op ? (const Keyword *)&isa_ops[mnemonic.op]
                       : &pseudos[mnemonic.pseudo - 1].mnemonic;
}

static inline const char *mnemonic_name(Mnemonic mnemonic) {
    return mnemonic_keyword(mnemonic)->text;
}

static inline bool mnemonic_exists(Mnemonic mnemonic) {
    return mnemonic.op || mnemonic.pseudo;
}

// Walks a mnemonic's forms, the real one first. Start with {mnemonic}.
typedef struct Forms {
    Mnemonic mnemonic;
    const Pseudo *pseudo; // NULL for the real form
    const char *operands;
    uint8_t op;
} Forms;

bool forms_next_pseudo(Forms *forms);

static inline bool forms_next(Forms *forms) {
    Op op = forms->mnemonic.op;
    if (forms->operands || !op)
        return forms_next_pseudo(forms);
    forms->op = op;
    forms->operands = op == OP_FENCE ? "pq" : isa_forms[isa_ops[op].form].operands;
    return true;
}

// sext.b, sext.h and zext.h are two shifts, unless the file says that it is for Zbb.
static inline bool has_stand_in(Mnemonic mnemonic) {
    return mnemonic.pseudo && isa_ops[mnemonic.op].form == FORM_UNARY;
}

static inline bool form_is_offered(const Parser *parser, const Forms *form) {
    if (form->pseudo)
        return !(form->pseudo->needs & ~parser->meanings);
    return !has_stand_in(form->mnemonic) || parser_means(parser, MEANS_ZBB);
}

// operand.c
typedef enum { SHAPE_NAME, SHAPE_VALUE, SHAPE_MEMORY } Shape;

typedef struct Operand {
    Value value; // not looked up yet for a name, which may turn out to be a register or a CSR
    Span text;   // without the base register
    uint8_t shape;
    uint8_t modifier;  // the FixKind of %hi and its kin
    int8_t reg;        // what a name is as a register, or the base register; else -1
    bool lacks_offset; // `(reg)`
    bool is_remark;    // %tprel_add(x), which only tells a linker what may be shortened
} Operand;

enum { MAX_OPERANDS = 5 };

typedef struct Operands {
    Operand list[MAX_OPERANDS + 1];
    int count;
} Operands;

bool parse_operands(Parser *parser, Operands *operands);

// instruction.c. A dialect may build the operands itself.
bool instruction_encode(Parser *parser, Span name, Mnemonic mnemonic, const Operands *operands,
                        Code *code);

// With `leniently`, a name that is also a register's may be taken as a label.
bool operand_fits(Parser *parser, char letter, const Operand *operand, bool leniently);

// Reads the operands that follow a mnemonic, which may have failed to be found.
bool instruction_parse(Parser *parser, Span name, Mnemonic mnemonic, Code *code);

// compressed.c and insn.c. A 16-bit instruction comes as a datum: its `count` is 0.
bool compressed_exists(Span name);
bool compressed_parse(Parser *parser, Span name, Code *code);
bool insn_parse(Parser *parser, Code *code);

// hints.c. Each returns false.
#define MIPS_HELP "RISC-V registers have no $: write a0, t0, sp"
bool refuse_mnemonic(Parser *parser, Span name);
bool refuse_operands(Parser *parser, Span name, Mnemonic mnemonic, const Operands *operands);
bool refuse_undefined(Parser *parser, const Program *program, Span name, Span where);

// describe.c. Writes a form as "addi rd, rs1, imm".
enum { FORM_TEXT_SIZE = sizeof((FormHelp *)0)->text };
void form_text(char text[FORM_TEXT_SIZE], const Forms *forms);
