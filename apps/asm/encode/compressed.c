// Instructions written as c.*. Each is encoded as the full-size instruction that it stands for, and
// that word is then compressed. No other instruction is ever compressed.
#include "apps/asm/assembler.h"
#include "kernel/lib/bytes.h"

// `operands` makes the full-size instruction's from those written: a digit is one of them, z is the
// register zero, r is ra, and n is the number 0.
typedef struct CompressedForm {
    char name[9], operands[4];
    uint8_t op;
    uint16_t group;
} CompressedForm;

// clang-format off
static const CompressedForm forms[] = {
    {"addi4spn", "012", OP_ADDI, 0x0000}, {"fld", "01", OP_FLD, 0x2000},
    {"lw", "01", OP_LW, 0x4000},          {"flw", "01", OP_FLW, 0x6000},
    {"fsd", "01", OP_FSD, 0xa000},        {"sw", "01", OP_SW, 0xc000},
    {"fsw", "01", OP_FSW, 0xe000},        {"nop", "zzn", OP_ADDI, 0x0001},
    {"addi", "001", OP_ADDI, 0x0001},     {"jal", "r0", OP_JAL, 0x2001},
    {"li", "0z1", OP_ADDI, 0x4001},       {"addi16sp", "001", OP_ADDI, 0x6001},
    {"lui", "01", OP_LUI, 0x6001},        {"srli", "001", OP_SRLI, 0x8001},
    {"srai", "001", OP_SRAI, 0x8001},     {"andi", "001", OP_ANDI, 0x8001},
    {"sub", "001", OP_SUB, 0x8001},       {"xor", "001", OP_XOR, 0x8001},
    {"or", "001", OP_OR, 0x8001},         {"and", "001", OP_AND, 0x8001},
    {"j", "z0", OP_JAL, 0xa001},          {"beqz", "0z1", OP_BEQ, 0xc001},
    {"bnez", "0z1", OP_BNE, 0xe001},      {"slli", "001", OP_SLLI, 0x0002},
    {"fldsp", "01", OP_FLD, 0x2002},      {"lwsp", "01", OP_LW, 0x4002},
    {"flwsp", "01", OP_FLW, 0x6002},      {"jr", "z0n", OP_JALR, 0x8002},
    {"mv", "0z1", OP_ADD, 0x8002},        {"ebreak", "", OP_EBREAK, 0x8002},
    {"jalr", "r0n", OP_JALR, 0x8002},     {"add", "001", OP_ADD, 0x8002},
    {"fsdsp", "01", OP_FSD, 0xa002},      {"swsp", "01", OP_SW, 0xc002},
    {"fswsp", "01", OP_FSW, 0xe002},      {"unimp", "", OP_ILLEGAL, 0x0000},
};
// clang-format on

static const CompressedForm *find_form(Span name) {
    for (size_t i = 0; i < COUNT_OF(forms) && name.length > 2 && name.start[1] == '.'; i++)
        if ((*name.start | CHAR_CAPITAL) == 'c' &&
            span_is((Span){name.start + 2, name.length - 2}, forms[i].name))
            return &forms[i];
    return NULL;
}

bool compressed_exists(Span name) {
    return find_form(name) != NULL;
}

// Operands move only towards the end, so this can work backwards in place.
static bool widen_operands(Parser *parser, Span name, const char *letters, Operands *operands) {
    int wanted = 0, count = (int)strlen(letters);
    for (int i = 0; i < count; i++)
        if (char_is(letters[i], CHAR_DIGIT))
            wanted = letters[i] - '0' + 1;
    if (operands->count != wanted)
        return parser_fail(parser, name, "%.*s takes %d operand%s", SPAN(name), wanted,
                           wanted == 1 ? "" : "s");
    for (operands->count = count; count--;) {
        Operand *operand = &operands->list[count];
        if (char_is(letters[count], CHAR_DIGIT))
            *operand = operands->list[letters[count] - '0'];
        else if (letters[count] == 'n')
            *operand = (Operand){.text = name, .shape = SHAPE_VALUE, .reg = -1};
        else
            *operand = (Operand){.text = name,
                                 .shape = SHAPE_NAME,
                                 .reg = letters[count] == 'r' ? REG_RA : REG_ZERO};
    }
    return true;
}

// A target is left for a fix-up. Any other value is needed now, to see whether it fits.
static bool complete(Parser *parser, Code *code) {
    if (code->fix == FIX_NONE || code->fix == FIX_BRANCH || code->fix == FIX_JUMP)
        return true;
    if (!value_is_known(&code->value))
        return parser_fail(parser, code->where,
                           "a compressed instruction's value must be defined before it");
    FixKind kind = code->fix;
    code->fix = FIX_NONE;
    return patch_words(parser, kind, code->words, code->value.number, code->where);
}

bool compressed_parse(Parser *parser, Span name, Code *code) {
    const CompressedForm *form = find_form(name);
    if (!form)
        return refuse_mnemonic(parser, name);
    Operands operands;
    uint16_t half = 0;
    *code = (Code){0};
    if (!parse_operands(parser, &operands) ||
        !widen_operands(parser, name, form->operands, &operands))
        return false;
    Mnemonic full =
        form->op == OP_JALR ? mnemonic_find(text_span("jalr")) : (Mnemonic){.op = form->op};
    if (form->op &&
        (!instruction_encode(parser, name, full, &operands, code) || !complete(parser, code)))
        return false;
    if (code->fix && parser->as->file.compiled)
        return true; // clang counts on the assembler to lengthen a jump that does not reach
    if (form->op && (code->count != 1 || !isa_compress(code->words[0], form->group, &half))) {
        parser_fail(parser, name, "these operands do not fit the 16 bits of %.*s", SPAN(name));
        return parser_help(parser, "most take only x8 to x15 and small numbers; %s takes any",
                           isa_ops[form->op].mnemonic);
    }
    if (code->fix)
        *code = (Code){
            .value = code->value, .where = code->where, .words = {half}, .fix = FIX_SHORT_TARGET};
    else
        *code = (Code){.value.number = half, .fix = FIX_HALF};
    return true;
}
