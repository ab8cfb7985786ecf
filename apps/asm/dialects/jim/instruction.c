// Jim's instructions: its operands, and where it means something else by a mnemonic.
#include "apps/asm/dialects/jim/jim.h"
#include "kernel/lib/bytes.h"

enum { PLAIN, FOREIGN_WORD, SUBI, ILLEGAL, MV, LI, LA, CALL, TAIL };
enum { ORDER_SHIFT = 25, JUMP_REACH = 1 << 20 };

// A foreign word is a mnemonic to the other dialects, but may be a label here.
// clang-format off
static const struct {
    Keyword name;
    uint8_t special;
} specials[] = {
    {{"li"}, LI},     {{"mv"}, MV},     {{"la"}, LA},     {{"lla"}, LA},
    {{"call"}, CALL}, {{"tail"}, TAIL}, {{"subi"}, SUBI}, {{"illegal"}, ILLEGAL},
    {{"b"}, FOREIGN_WORD},     {{"move"}, FOREIGN_WORD},  {{"jump"}, FOREIGN_WORD},
    {{"pause"}, FOREIGN_WORD}, {{"sgt"}, FOREIGN_WORD},   {{"sgtu"}, FOREIGN_WORD},
    {{"unimp"}, FOREIGN_WORD}, {{"scall"}, FOREIGN_WORD}, {{"sbreak"}, FOREIGN_WORD},
};
// clang-format on

static uint8_t find_special(Span name) {
    Keyword keyword;
    keyword_from(&keyword, name);
    for (size_t i = 0; i < COUNT_OF(specials); i++)
        if (keyword_is(&specials[i].name, &keyword))
            return specials[i].special;
    return PLAIN;
}

static InsnClass class_of(Mnemonic mnemonic) {
    return isa_ops[mnemonic.op ? mnemonic.op : pseudos[mnemonic.pseudo - 1].op].kind;
}

static bool is_float(InsnClass kind) {
    return kind == CLASS_FLOAD || kind == CLASS_FSTORE || kind >= CLASS_FADD;
}

// Takes .aq and .rl off the end, in either order, and gives their bits.
static uint8_t take_order(Span *name) {
    uint8_t order = 0;
    for (; name->length > 3; name->length -= 3) {
        Span suffix = {span_end(*name) - 3, 3};
        uint8_t bit = span_is(suffix, ".aq") ? 2 : span_is(suffix, ".rl");
        if (!(bit & ~order))
            break;
        order |= bit;
    }
    return order;
}

bool jim_find_instruction(Assembler *as, Span name, JimInstruction *found) {
    found->order = take_order(&name);
    found->mnemonic = as ? find_mnemonic(as, name) : mnemonic_find(name);
    found->special = found->mnemonic.op ? PLAIN : find_special(name);
    if (found->special == SUBI || found->special == ILLEGAL)
        found->mnemonic.op = found->special == SUBI ? OP_ADDI : OP_ECALL;
    return mnemonic_exists(found->mnemonic) && found->special != FOREIGN_WORD &&
           !is_float(class_of(found->mnemonic)) &&
           (class_of(found->mnemonic) != CLASS_BITS || has_stand_in(found->mnemonic)) &&
           (!found->order || class_of(found->mnemonic) == CLASS_ATOMIC);
}

int jim_find_register(const Assembler *as, Span name) {
    if (!name.length)
        return -1;
    int number = isa_find_register(name.start, name.length);
    if (number >= 0 && number < REG_F0)
        return number;
    const Symbol *alias = symbol_find(as, name, SPACE_VALUES);
    return alias && alias->kind == KIND_REGISTER ? (int)alias->value : -1;
}

int jim_find_csr(Span name) {
    enum { SATP = 0x180 };
    for (uint32_t i = 0; i < name.length; i++)
        if (!char_is(name.start[i], CHAR_CAPITAL | CHAR_DIGIT))
            return -1;
    return span_equals(name, "SAT") ? SATP : isa_find_csr(name.start, name.length);
}

static bool refuse_parentheses(Parser *parser) {
    parser_fail(parser, parser->token.text, "a base register goes in square brackets");
    return parser_help(parser, "write [sp] or 4[sp]");
}

static bool is_base_in_parentheses(const Assembler *as) {
    if (as->parser.token.kind != '(')
        return false;
    const char *start = skip_blanks(as->parser.token.text.start + 1);
    Span name = span_between(start, skip_name(start));
    return jim_find_register(as, name) >= 0 && *skip_blanks(span_end(name)) == ')';
}

// base = "[" register "]"
static bool base(Assembler *as, Operand *operand) {
    Parser *parser = &as->parser;
    operand->shape = SHAPE_MEMORY;
    operand->reg = jim_find_register(as, parser->token.text);
    if (operand->reg < 0)
        return parser_expected(parser, "a register");
    lex_next(parser);
    return parser_expect(parser, ']') || parser_help(parser, "an offset comes first, as in 4[sp]");
}

static bool is_lone_name(const Parser *parser) {
    char next = *skip_blanks(span_end(parser->token.text));
    return parser->token.kind == TOKEN_NAME && *parser->token.text.start != '$' &&
           (!next || next == ',' || next == ';');
}

// operand = name | expression | [expression] base
static bool parse_operand(Assembler *as, Operand *operand) {
    Parser *parser = &as->parser;
    *operand = (Operand){.text = parser->token.text, .shape = SHAPE_VALUE, .reg = -1};
    if (is_lone_name(parser)) {
        operand->shape = SHAPE_NAME;
        operand->reg = jim_find_register(as, operand->text);
        lex_next(parser);
        return true;
    }
    if (parser->token.kind != '[' && !is_base_in_parentheses(as)) {
        if (!parse_expression(parser, &operand->value))
            return false;
        operand->text = lex_since(parser, operand->text.start);
    }
    if (is_base_in_parentheses(as))
        return refuse_parentheses(parser);
    return !lex_accept(parser, '[') || base(as, operand);
}

static bool parse_list(Assembler *as, Operands *operands) {
    Parser *parser = &as->parser;
    operands->count = 0;
    for (bool more = parser->token.kind != TOKEN_END; more && operands->count <= MAX_OPERANDS;) {
        if (!parse_operand(as, &operands->list[operands->count++]))
            return false;
        more = lex_accept(parser, ',');
    }
    return parser->token.kind == TOKEN_END || parser_expected(parser, "a comma");
}

// Looks up a name that is no register. False, with or without a problem, if it is no value.
static bool take_value(Assembler *as, Operand *operand) {
    if (operand->reg >= 0 ||
        (operand->shape == SHAPE_NAME && !symbol_value(as, operand->text, &operand->value)))
        return false;
    operand->shape = SHAPE_VALUE;
    return true;
}

// lui and auipc are written with all 32 bits.
static void take_upper_bits(Assembler *as, Operand *operand) {
    if (!take_value(as, operand) || !foresee(as, &operand->value, 0))
        return;
    operand->modifier = FIX_HI;
    if (value_is_known(&operand->value) && operand->value.number & 0xfff) {
        parser_fail(&as->parser, operand->text, "the low 12 bits of this value must be zero");
        parser_help(&as->parser, "write all 32 bits, as in lui a0, 0x12345000; li loads any value");
    }
}

// The encoder needs both of a CSR instruction's numbers at once.
static void take_csr_number(Assembler *as, Operand *operand, bool may_be_register) {
    Span name = operand->text;
    if (operand->shape == SHAPE_NAME && !name_is_defined(&as->parser, name)) {
        int number = jim_find_csr(name);
        if (number >= 0)
            *operand = (Operand){{.number = number}, name, SHAPE_VALUE, .reg = -1};
        if (may_be_register || isa_find_csr(name.start, name.length) >= 0)
            return;
    }
    if (take_value(as, operand))
        foresee(as, &operand->value, 0);
}

static void take_csr_numbers(Assembler *as, Span name, Operands *operands) {
    bool reads = name.length > 4 ? (name.start[3] | CHAR_CAPITAL) == 'r' : span_is(name, "csrr");
    bool has_immediate = (span_end(name)[-1] | CHAR_CAPITAL) == 'i';
    for (int i = reads; i < operands->count; i++)
        take_csr_number(as, &operands->list[i], i > reads && !has_immediate);
}

// Rewrites the operands as the encoder expects them.
static bool translate(Assembler *as, Span name, JimInstruction instruction, Operands *operands) {
    InsnClass kind = class_of(instruction.mnemonic);
    Operand *second = &operands->list[1], *third = &operands->list[2];
    if (kind == CLASS_CSR)
        take_csr_numbers(as, name, operands);
    else if (operands->count < 2)
        return true;
    else if (kind == CLASS_UPPER)
        take_upper_bits(as, second);
    else if (instruction.special == LI && take_value(as, second))
        foresee(as, &second->value, 0);
    else if (instruction.special == SUBI && operands->count > 2 && take_value(as, third))
        value_combine(&as->parser, CALC_MULTIPLY, &third->value, &(Value){.number = -1});
    else if ((instruction.special == LA || kind == CLASS_LOAD || kind == CLASS_STORE) &&
             take_value(as, second))
        second->value.is_address = true; // even a constant is reached from the pc
    return !parser_failed(&as->parser);
}

// Forms that the other dialects allow, and that rva would refuse or misread.
static bool check_form(Parser *parser, Mnemonic mnemonic, const Operands *operands) {
    const Operand *third = &operands->list[2];
    const OpInfo *op = &isa_ops[mnemonic.op];
    if (operands->count != 3 || third->reg >= 0)
        return true;
    if (mnemonic.op == OP_JALR) {
        parser_fail(parser, third->text, "jalr takes its offset before the register");
        return parser_help(parser, "write jalr ra, 4[t0]");
    }
    return !mnemonic.op || isa_forms[op->form].format != 'R' || op->kind != CLASS_ALU ||
           parser_fail(parser, third->text, "%s takes a register here, not '%.*s'", op->mnemonic,
                       SPAN(third->text));
}

// All of the machine's memory is within a jal's reach, so a target that is not known yet is near.
static void shorten_call(const Assembler *as, unsigned link, Code *code) {
    uint32_t distance = (uint32_t)code->value.number - as->section.pc;
    unsigned through = link ? REG_RA : REG_T1;
    bool near = !value_is_known(&code->value) || distance + JUMP_REACH < 2 * JUMP_REACH;
    code->words[0] =
        near ? isa_encode(OP_JAL, link, 0, 0, 0) : isa_encode(OP_AUIPC, through, 0, 0, 0);
    code->words[1] = isa_encode(OP_JALR, link, through, 0, 0);
    code->count = near ? 1 : 2;
    code->fix = near ? FIX_JUMP : FIX_PCREL_PAIR;
}

static void respell(const Assembler *as, JimInstruction instruction, const Operands *operands,
                    Code *code) {
    if (instruction.special == MV)
        code->words[0] = isa_encode(OP_ADDI, operands->list[0].reg, operands->list[1].reg, 0, 0);
    else if (instruction.special == ILLEGAL)
        code->words[0] = 0;
    else if ((instruction.special == CALL || instruction.special == TAIL) && operands->count == 1)
        shorten_call(as, instruction.special == CALL ? REG_RA : REG_ZERO, code);
    code->words[0] |= (uint32_t)instruction.order << ORDER_SHIFT;
}

// The encoder's advice shows base registers in parentheses.
static bool bracket_advice(Problem *problem) {
    for (char *text = problem->message; text; text = text == problem->help ? NULL : problem->help)
        for (char *open = strchr(text, '('); open; open = strchr(open + 1, '(')) {
            char *close = open + (skip_name(open + 1) - open);
            Span inside = span_between(open + 1, close);
            if (*close == ')' && (span_equals(inside, "register") || span_equals(inside, "rs1") ||
                                  isa_find_register(inside.start, inside.length) >= 0))
                *open = '[', *close = ']';
        }
    return false;
}

static bool encode(Assembler *as, Span name, JimInstruction instruction, Code *code) {
    Parser *parser = &as->parser;
    Operands operands = {0};
    if (!parse_list(as, &operands) || !check_form(parser, instruction.mnemonic, &operands) ||
        !translate(as, name, instruction, &operands) ||
        !instruction_encode(parser, name, instruction.mnemonic, &operands, code))
        return false;
    respell(as, instruction, &operands, code);
    return !code->is_wide ||
           parser_fail(parser, operands.list[1].text, "expected a number from 0 to 31");
}

bool jim_instruction(Assembler *as, Span name, JimInstruction instruction) {
    Code code;
    if (!encode(as, name, instruction, &code) || !jim_has_room(as, name, 4 * code.count))
        return bracket_advice(&as->parser.problem);
    if (as->section.pc & 3 && as->section.pc != jim_of(as)->code_end) {
        parser_warn(&as->parser, name, "this cannot run at 0x%08x, which is no multiple of 4",
                    as->section.pc);
        parser_help(&as->parser, "put ALIGN before it");
    }
    jim_of(as)->code_end = as->section.pc + 4 * code.count;
    return emit_code(as, &code, true) || bracket_advice(&as->parser.problem);
}
