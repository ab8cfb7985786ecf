// GNU's .insn: any instruction, given by its format and its fields. The operands are encoded as
// those of a known instruction of that format, whose opcode and function bits are then replaced.
#include "apps/asm/encode/instruction.h"
#include "kernel/lib/bytes.h"

enum { OPCODE_MASK = 0x7f, AT_FUNCT7 = 25 };

// clang-format off
static const struct {
    char name[3];
    uint8_t op;
    uint8_t functions; // how many function fields follow the opcode
} formats[] = {
    {"r", OP_ADD, 2}, {"r4", OP_ADD, 2}, {"i", OP_ADDI, 1},  {"s", OP_SW, 1},  {"b", OP_BEQ, 1},
    {"sb", OP_BEQ, 1}, {"u", OP_LUI, 0}, {"j", OP_JAL, 0}, {"uj", OP_JAL, 0},
};

// By bits 6 to 2.
static const char opcode_names[31][10] = {
    "load",   "load_fp",  "custom_0", "misc_mem", "op_imm", "auipc", "op_imm_32", "",
    "store",  "store_fp", "custom_1", "amo",      "op",     "lui",   "op_32",     "",
    "madd",   "msub",     "nmsub",    "nmadd",    "op_fp",  "op_v",  "custom_2",  "",
    "branch", "jalr",     "",         "jal",      "system", "",      "custom_3",
};
// clang-format on

static bool parse_opcode(Parser *parser, uint32_t *bits) {
    int64_t number = 0;
    for (size_t i = 0; i < COUNT_OF(opcode_names) && !number; i++)
        if (parser->token.kind == TOKEN_NAME && span_is(parser->token.text, opcode_names[i]))
            number = (int64_t)i << 2 | 3;
    Span where = parser->token.text;
    if (number)
        lex_next(parser);
    else if (!parse_constant(parser, 0, OPCODE_MASK, &number))
        return false;
    *bits = (uint32_t)number;
    return (number & 3) == 3 ||
           parser_fail(parser, where, "the low two bits of an opcode must be set");
}

static bool parse_field(Parser *parser, uint32_t most, unsigned at, uint32_t *bits) {
    int64_t number;
    if (!parse_constant(parser, 0, most, &number))
        return false;
    *bits |= (uint32_t)number << at;
    return true;
}

// whole = [length ","] bits
static bool parse_whole(Parser *parser, Code *code) {
    Span where = parser->token.text;
    int64_t bits, length = 0;
    if (!parse_constant(parser, 0, UINT32_MAX, &bits))
        return false;
    if (lex_more(parser) && (length = bits) && !parse_constant(parser, 0, UINT32_MAX, &bits))
        return false;
    bool is_full = (bits & 3) == 3;
    *code = is_full ? (Code){.words = {(uint32_t)bits}, .count = 1}
                    : (Code){.value.number = bits, .fix = FIX_HALF};
    return ((!length || length == (is_full ? 4 : 2)) && (is_full || bits <= UINT16_MAX)) ||
           parser_fail(parser, where, "these bits are no instruction of that length");
}

// A store's offset is patched by its opcode, so a known one goes in before that is replaced.
static bool replace_opcode(Parser *parser, Op op, uint32_t bits, Code *code) {
    if (code->fix && !fix_is_relative(code->fix) && value_is_known(&code->value)) {
        if (!patch_words(parser, code->fix, code->words, code->value.number, code->where))
            return false;
        code->fix = FIX_NONE;
    }
    if (code->count != 1 || (code->fix && op == OP_SW &&
                             (bits & OPCODE_MASK & ~4u) != (isa_ops[op].match & OPCODE_MASK)))
        return parser_fail(parser, code->where,
                           "expected a number that is defined before this line");
    code->words[0] = (code->words[0] & ~isa_ops[op].mask) | bits;
    return true;
}

bool insn_parse(Parser *parser, Code *code) {
    Span name = parser->token.text;
    size_t format = 0;
    while (format < COUNT_OF(formats) && !span_is(name, formats[format].name))
        format++;
    if (format == COUNT_OF(formats) &&
        (parser->token.kind != TOKEN_NAME || name_is_defined(parser, name)))
        return parse_whole(parser, code);
    if (format == COUNT_OF(formats))
        return parser_expected(parser,
                               "the format r, r4, i, s, b, u or j, or the instruction's bits");
    lex_next(parser);
    uint32_t bits, functions = formats[format].functions;
    Operands operands;
    if (!parse_opcode(parser, &bits) ||
        (functions > 0 && !parse_field(parser, 7, AT_FUNCT3, &bits)) ||
        (functions > 1 && !parse_field(parser, 0x7f, AT_FUNCT7, &bits)) ||
        !parse_operands(parser, &operands))
        return false;
    for (int i = 0; i < operands.count; i++)
        if (operands.list[i].reg >= REG_F0)
            operands.list[i].reg -= REG_F0;
    Op op = formats[format].op;
    if (op == OP_ADD && operands.count == 4 && operands.list[3].reg >= 0)
        bits |= (uint32_t)operands.list[--operands.count].reg << AT_RS3;
    if (op == OP_ADDI && operands.count == 2)
        op = OP_LW;
    return instruction_encode(parser, name, (Mnemonic){.op = op}, &operands, code) &&
           replace_opcode(parser, op, bits, code);
}
