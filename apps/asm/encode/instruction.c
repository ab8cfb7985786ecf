// Chooses the form that an instruction's operands fit, and builds its words.
#include "apps/asm/assembler.h"

enum { AT_ORDER = 25, REGISTER_MASK = 31, ROUND_DYNAMIC = 7, JUMP_REACH = 1 << 20 };

static bool is_gnu(const Parser *parser) {
    return parser_means(parser, MEANS_GNU);
}

static uint32_t field(uint32_t word, unsigned shift) {
    return word >> shift & REGISTER_MASK;
}

static bool is_short(int64_t number) {
    return fits_word(number) && (uint32_t)number + 2048 < 4096;
}

static bool operand_value(Parser *parser, const Operand *operand, Value *value) {
    if (operand->shape == SHAPE_NAME)
        return name_value(parser, operand->text, value);
    *value = operand->value;
    return true;
}

// A label may be named like a register. That reading is tried only when no form fits without it.
static bool is_value(Parser *parser, const Operand *operand, bool leniently, bool may_come_later) {
    if (operand->shape != SHAPE_NAME)
        return operand->shape == SHAPE_VALUE;
    return operand->reg < 0 ||
           (leniently && (may_come_later || name_is_defined(parser, operand->text)));
}

static bool is_constant(Parser *parser, const Operand *operand, bool leniently, bool needs_short) {
    Value value;
    return is_value(parser, operand, leniently, false) && !operand->modifier &&
           (operand->shape != SHAPE_NAME || name_is_defined(parser, operand->text)) &&
           operand_value(parser, operand, &value) && value_is_known(&value) && !value.is_address &&
           (!needs_short || is_short(value.number));
}

static int find_rounding(const Operand *operand) {
    for (int mode = 0; mode < 8 && operand->shape == SHAPE_NAME; mode++)
        if (isa_rounding_names[mode] && span_is(operand->text, isa_rounding_names[mode]))
            return mode;
    return -1;
}

static bool is_integer_register(const Operand *operand) {
    return operand->shape == SHAPE_NAME && (uint8_t)operand->reg < REG_F0;
}

bool operand_fits(Parser *parser, char letter, const Operand *operand, bool leniently) {
    unsigned reg = (uint8_t)operand->reg, modifier = operand->modifier;
    bool low = !modifier || modifier == FIX_LO || modifier == FIX_PCREL_LO;
    switch (isa_operand(letter)->takes) {
    case TAKES_REGISTER: return is_integer_register(operand);
    case TAKES_FLOAT_REGISTER: return operand->shape == SHAPE_NAME && reg - REG_F0 < 32;
    case TAKES_MEMORY: return operand->shape == SHAPE_MEMORY && reg < REG_F0 && low;
    case TAKES_BASE:
        return operand->shape == SHAPE_MEMORY && reg < REG_F0 && !modifier &&
               value_is_known(&operand->value) && !operand->value.number;
    case TAKES_IMMEDIATE: return low && is_value(parser, operand, leniently, false);
    case TAKES_UPPER: return (!modifier || !low) && is_value(parser, operand, leniently, false);
    case TAKES_BRANCH:
    case TAKES_JUMP:
    case TAKES_ADDRESS: return !modifier && is_value(parser, operand, leniently, true);
    case TAKES_SHORT_CONSTANT: return is_constant(parser, operand, leniently, true);
    case TAKES_CONSTANT: return is_constant(parser, operand, leniently, false);
    case TAKES_ROUNDING: return find_rounding(operand) >= 0;
    default: return !modifier && is_value(parser, operand, leniently, false);
    }
}

static bool form_fits(Parser *parser, const Forms *form, const Operands *operands, bool leniently) {
    if (!form_is_offered(parser, form))
        return false;
    const char *letter = form->operands;
    for (const Operand *operand = operands->list; operand < operands->list + operands->count;
         operand++, letter++) {
        if (!*letter)
            return false;
        bool takes_register =
            isa_operand(*letter)->takes == TAKES_REGISTER; // most do: spare the call
        if (takes_register ? !is_integer_register(operand)
                           : !operand_fits(parser, *letter, operand, leniently))
            return false;
    }
    return !*letter || *letter == 'm';
}

// A field that must be known now: ORs it in at `shift`.
static bool bind_small(Parser *parser, const Operand *operand, const char *what, uint32_t high,
                       unsigned shift, Code *code) {
    Value value;
    if (!operand_value(parser, operand, &value))
        return false;
    if (!value_is_known(&value) || (uint64_t)value.number > high)
        return parser_fail(parser, operand->text, "expected %s from 0 to %u, not '%.*s'", what,
                           high, SPAN(operand->text));
    code->words[0] |= (uint32_t)value.number << shift;
    return true;
}

static bool bind_csr(Parser *parser, const Operand *operand, Code *code) {
    Span name = operand->text;
    int number = operand->shape == SHAPE_NAME ? isa_find_csr(name.start, name.length) : -1;
    if (number < 0)
        return bind_small(parser, operand, "a CSR's name, or a number", 0xfff, AT_IMM, code);
    code->words[0] |= (uint32_t)number << AT_IMM;
    return true;
}

// RARS takes 12 bits in csrwi and its kin; see program_wide_immediate.
static bool bind_csr_immediate(Parser *parser, const Operand *operand, Code *code) {
    if (is_gnu(parser) || !parser->as || field(code->words[0], AT_RD) ||
        !is_constant(parser, operand, true, true) ||
        !operand_value(parser, operand, &code->value) ||
        (uint32_t)code->value.number <= REGISTER_MASK)
        return bind_small(parser, operand, "a number", REGISTER_MASK, AT_RS1, code);
    parser_warn(parser, operand->text, "this works as in RARS, but a real core's range is 0 to 31");
    parser_help(parser, "load the value into a register with li first");
    code->words[0] |= ((uint32_t)code->value.number & REGISTER_MASK) << AT_RS1;
    code->is_wide = true;
    return true;
}

static bool bind_fence_set(Parser *parser, const Operand *operand, unsigned shift, Code *code) {
    static const char members[] = "wroi";
    Span text = operand->text;
    if (strspn(text.start, members) != text.length)
        return bind_small(parser, operand, "some of iorw, or a number", 15, shift, code);
    for (uint32_t i = 0; i < text.length; i++)
        code->words[0] |= 1u << (shift + (strchr(members, text.start[i]) - members));
    return true;
}

static bool bind_value(Parser *parser, const Operand *operand, FixKind kind, Code *code) {
    code->fix = operand->modifier ? operand->modifier : kind;
    code->where = operand->text;
    return operand_value(parser, operand, &code->value);
}

// GNU as takes a number for an address, and LLVM's assembler for an offset. Where the machine has
// no memory at that address, only an offset can have been meant.
static bool is_absolute_target(const Parser *parser, uint32_t number) {
    return parser_means(parser, MEANS_ABSOLUTE_TARGETS) &&
           (!parser->as || map_region_at(parser->as->program->map, number));
}

// A small plain number is an offset, as textbooks write it.
static bool bind_target(Parser *parser, const Operand *operand, FixKind kind, Code *code) {
    if (!bind_value(parser, operand, kind, code))
        return false;
    int64_t number = code->value.number;
    if (!value_is_known(&code->value) || code->value.is_address || !fits_word(number) ||
        (uint32_t)number + JUMP_REACH > 2 * JUMP_REACH ||
        is_absolute_target(parser, (uint32_t)number))
        return true;
    code->fix = FIX_NONE;
    return patch_words(parser, kind, code->words, number, code->where);
}

// Puts an operand that fits into the code.
static bool bind(Parser *parser, const OperandInfo *info, const Operand *operand, Code *code) {
    if (isa_operand_has_register(info) && info->at) {
        uint32_t number = operand->reg & REGISTER_MASK;
        code->words[0] |= number << info->at | (info->also_at ? number << info->also_at : 0);
    }
    if (info->takes == TAKES_REGISTER)
        return true;
    switch (info->takes) {
    case TAKES_FLOAT_REGISTER:
    case TAKES_BASE: return true;
    case TAKES_SHIFT: return bind_value(parser, operand, FIX_SHIFT, code);
    case TAKES_UPPER: return bind_value(parser, operand, FIX_UPPER, code);
    case TAKES_BRANCH: return bind_target(parser, operand, FIX_BRANCH, code);
    case TAKES_JUMP: return bind_target(parser, operand, FIX_JUMP, code);
    case TAKES_CSR: return bind_csr(parser, operand, code);
    case TAKES_FIVE_BITS: return bind_csr_immediate(parser, operand, code);
    case TAKES_FENCE_SET: return bind_fence_set(parser, operand, info->at, code);
    case TAKES_ROUNDING:
        code->words[0] |= (unsigned)find_rounding(operand) << info->at;
        return true;
    default: return bind_value(parser, operand, FIX_IMMEDIATE, code);
    }
}

static void put_in_front(Code *code, uint32_t word, FixKind kind) {
    code->words[1] = code->words[0];
    code->words[0] = word;
    code->count = 2;
    code->fix = kind;
}

// RARS always follows the lui with an addi; other assemblers leave out one that would add 0.
static void widen_li(Parser *parser, Code *code) {
    bool known = value_is_known(&code->value);
    uint32_t rd = field(code->words[0], AT_RD), lui = isa_ops[OP_LUI].match | rd << AT_RD;
    if (known && is_short(code->value.number))
        return;
    if (known && parser_means(parser, MEANS_SHORT_LI) && !(code->value.number & 0xfff)) {
        code->words[0] = lui;
        code->fix = FIX_HI;
        return;
    }
    code->words[0] |= rd << AT_RS1;
    put_in_front(code, lui, FIX_PAIR);
}

static void add_extra(Parser *parser, Extra extra, Code *code) {
    uint32_t word = code->words[0], rd = field(word, AT_RD), rs1 = field(word, AT_RS1);
    if (extra == EXTRA_LUI_IF_LARGE) {
        widen_li(parser, code);
    } else if (extra == EXTRA_SHIFT_LEFT) {
        code->words[0] ^= (rs1 ^ rd) << AT_RS1;
        put_in_front(code, isa_encode(OP_SLLI, rd, rs1, 0, field(word, AT_IMM)), FIX_NONE);
    } else if (extra == EXTRA_LUI) {
        put_in_front(code, isa_ops[OP_LUI].match | rs1 << AT_RD, FIX_PAIR);
    } else if (extra == EXTRA_AUIPC) {
        put_in_front(code, isa_ops[OP_AUIPC].match | rs1 << AT_RD, FIX_PCREL_PAIR);
    } else if (extra != EXTRA_NOTHING) {
        code->words[code->count++] =
            extra == EXTRA_THEN_NONZERO
                ? isa_encode(OP_SLTU, rd, REG_ZERO, rd, 0)
                : isa_encode(extra == EXTRA_THEN_NOT ? OP_XORI : OP_SLTIU, rd, rd, 0, 1);
    }
}

// A conversion that cannot round gets mode 0 from GNU as.
static uint32_t default_rounding(const Parser *parser, Op op) {
    bool exact = op == OP_FCVT_D_S || op == OP_FCVT_D_W || op == OP_FCVT_D_WU;
    return exact && is_gnu(parser) ? 0 : ROUND_DYNAMIC;
}

// The opcode goes in first, so that a complaint about an operand can name the instruction.
static bool build(Parser *parser, const Forms *form, const Operands *operands, Code *code) {
    *code = (Code){.words = {isa_ops[form->op].match}, .count = 1};
    for (int i = 0; i < operands->count; i++)
        if (!bind(parser, isa_operand(form->operands[i]), &operands->list[i], code))
            return false;
    if (form->operands[operands->count] == 'm')
        code->words[0] |= default_rounding(parser, form->op) << AT_FUNCT3;
    if (form->pseudo) {
        code->words[0] |= form->pseudo->bits;
        add_extra(parser, form->pseudo->extra, code);
    }
    return true;
}

// As RARS sees it: `jalr rd, rs1, imm` and the old names of two moves are real instructions, and
// leaving out an offset or a rounding mode, or using %hi or %lo, makes a pseudo-instruction.
static bool is_pseudo(const Forms *form, const Operands *operands) {
    if (form->pseudo)
        return !(form->op == OP_JALR && !strcmp(form->operands, "dsi")) && form->op != OP_FMV_X_W &&
               form->op != OP_FMV_W_X;
    for (int i = 0; i < operands->count; i++)
        if (operands->list[i].modifier ||
            (operands->list[i].lacks_offset && form->operands[i] != 'a'))
            return true;
    return form->operands[operands->count] == 'm';
}

// `lw t1 4 t0` and `sw t1 4 t0`
static bool has_offset_operand(Parser *parser, const Forms *form, const Operands *operands) {
    InsnClass kind = isa_ops[form->op].kind;
    return (kind == CLASS_LOAD || kind == CLASS_STORE) &&
           is_constant(parser, &operands->list[1], false, true);
}

bool instruction_encode(Parser *parser, Span name, Mnemonic mnemonic, const Operands *operands,
                        Code *code) {
    for (int leniently = 0; leniently < 2; leniently++)
        for (Forms form = {.mnemonic = mnemonic}; forms_next(&form);) {
            if (!form_fits(parser, &form, operands, leniently))
                continue;
            if (parser->as && parser->as->options->no_pseudo && !is_gnu(parser) &&
                is_pseudo(&form, operands))
                return parser_fail(parser, name, "pseudo-instructions are turned off");
            if (operands->count == 3 && has_offset_operand(parser, &form, operands))
                note_clue(parser, CLUE_OFFSET_OPERAND);
            return build(parser, &form, operands, code);
        }
    return refuse_operands(parser, name, mnemonic, operands);
}

// An atomic instruction may end in .aq, .rl or .aqrl. Gives those two bits, or 0.
static uint32_t find_ordered(Span name, Mnemonic *mnemonic) {
    static const char suffixes[][6] = {".rl", ".aq", ".aqrl"};
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t length = strlen(suffixes[i]);
        if (name.length <= length || !span_is((Span){span_end(name) - length, length}, suffixes[i]))
            continue;
        *mnemonic = mnemonic_find((Span){name.start, name.length - length});
        if (mnemonic->op && isa_ops[mnemonic->op].kind == CLASS_ATOMIC)
            return (i + 1) << AT_ORDER;
    }
    return 0;
}

static bool has_target(Mnemonic mnemonic) {
    Op op = mnemonic.op ? mnemonic.op : pseudos[mnemonic.pseudo - 1].op;
    return op == OP_JAL || isa_ops[op].kind == CLASS_BRANCH;
}

bool instruction_parse(Parser *parser, Span name, Mnemonic mnemonic, Code *code) {
    uint32_t order = 0;
    if (!mnemonic_exists(mnemonic) && !(order = find_ordered(name, &mnemonic)))
        return refuse_mnemonic(parser, name);
    Operands operands;
    if (parser_means(parser, MEANS_DASH_NAMES) && has_target(mnemonic)) {
        parser->wants_target = true;
        lex_from(parser, parser->consumed);
    }
    bool parsed = parse_operands(parser, &operands);
    parser->wants_target = false;
    if (!parsed || !instruction_encode(parser, name, mnemonic, &operands, code))
        return false;
    code->words[0] |= order;
    return true;
}
