// One expression or instruction for the debugger, against a finished program.
#include "apps/asm/instruction.h"

// C's precedence, except that comparisons bind looser than & and |, as one would wish.
// clang-format off
static const Operator c_operators[] = {
    {"+", 9, DO_ADD},            {"-", 9, DO_SUBTRACT},       {"*", 10, DO_MULTIPLY},
    {"/", 10, DO_DIVIDE},        {"%", 10, DO_REMAINDER},     {"<<", 8, DO_SHIFT_LEFT},
    {">>", 8, DO_SHIFT_RIGHT32}, {"&&", 2, DO_BOTH},          {"||", 1, DO_EITHER},
    {"==", 3, DO_EQUAL},         {"!=", 3, DO_UNEQUAL},       {"<=", 4, DO_LESS_EQUAL},
    {">=", 4, DO_GREATER_EQUAL}, {"<", 4, DO_LESS},           {">", 4, DO_GREATER},
    {"&", 7, DO_AND},            {"|", 5, DO_OR},             {"^", 6, DO_XOR},
    {"", 0, 0},
};
// clang-format on

static const Syntax syntax_debugger = {.name = "debugger", .operators = c_operators, .wraps = true};

static bool conclude(Parser *parser, const char *text) {
    if (parser->problem.present && parser->context->report) {
        Diagnostic diagnostic = parser_diagnostic(parser, text);
        parser->context->report(&diagnostic);
    }
    return !parser_failed(parser);
}

bool asm_evaluate(const AsmContext *context, const char *text, uint32_t *result) {
    Parser parser = {.syntax = &syntax_debugger, .context = context};
    Value value;
    lex_from(&parser, text);
    if (parse_expression(&parser, &value) && parser_expect_end(&parser))
        *result = (uint32_t)value.number;
    return conclude(&parser, text);
}

static bool complete(Parser *parser, Code *code) {
    if (code->fix == FIX_PCREL_LO)
        return parser_fail(parser, code->where, "%%pcrel_lo works only within a program");
    int64_t number = code->value.number;
    if (fix_is_relative(code->fix))
        number = (int32_t)((uint32_t)number - parser->context->pc);
    return !code->fix || patch_words(parser, code->fix, code->words, number, code->where);
}

int asm_instruction(const AsmContext *context, const char *text,
                    uint32_t words[ASM_MAX_EXPANSION]) {
    Parser parser = {.syntax = &syntax_standard, .context = context};
    Span name;
    Code code = {0};
    lex_from(&parser, text);
    if (parser_name(&parser, &name) &&
        instruction_parse(&parser, name, mnemonic_find(name), &code) && complete(&parser, &code))
        memcpy(words, code.words, code.count * sizeof *words);
    return conclude(&parser, text) ? code.count : 0;
}
