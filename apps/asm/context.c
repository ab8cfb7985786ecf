// One expression or instruction for the debugger, against a finished program.
#include "apps/asm/encode/instruction.h"

// C's precedence, except that comparisons bind looser than & and |, as one would wish.
// clang-format off
static const Operator c_operators[] = {
    {"+", 9, CALC_ADD},            {"-", 9, CALC_SUBTRACT},       {"*", 10, CALC_MULTIPLY},
    {"/", 10, CALC_DIVIDE},        {"%", 10, CALC_REMAINDER},     {"<<", 8, CALC_SHIFT_LEFT},
    {">>", 8, CALC_SHIFT_RIGHT32}, {"&&", 2, CALC_BOTH},          {"||", 1, CALC_EITHER},
    {"==", 3, CALC_EQUAL},         {"!=", 3, CALC_UNEQUAL},       {"<=", 4, CALC_LESS_EQUAL},
    {">=", 4, CALC_GREATER_EQUAL}, {"<", 4, CALC_LESS},           {">", 4, CALC_GREATER},
    {"&", 7, CALC_AND},            {"|", 5, CALC_OR},             {"^", 6, CALC_XOR},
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

typedef struct Formula {
    FormulaStep *steps;
    size_t count, capacity;
    unsigned depth; // of the stack, after these steps
} Formula;

bool formula_add(Parser *parser, FormulaKind kind, Calc operation, int64_t operand, Value *value) {
    Formula *formula = parser->formula;
    if (kind == FORMULA_CONSTANT || kind == FORMULA_VARIABLE)
        formula->depth++;
    else if (kind == FORMULA_COMBINE)
        formula->depth--;
    if (formula->depth > FORMULA_DEPTH)
        return parser_past_limit(parser, (Span){0}, "levels in a condition", FORMULA_DEPTH);
    if (formula->count == formula->capacity)
        return parser_past_limit(parser, (Span){0}, "operations in a condition",
                                 formula->capacity - 1);
    formula->steps[formula->count++] = (FormulaStep){(int32_t)operand, kind, operation};
    *value = (Value){.in_formula = true};
    return true;
}

size_t asm_compile(const AsmContext *context, const char *text, FormulaStep *steps,
                   size_t capacity) {
    Formula formula = {.steps = steps, .capacity = capacity};
    Parser parser = {.syntax = &syntax_debugger, .context = context, .formula = &formula};
    Value value;
    lex_from(&parser, text);
    if (parse_expression(&parser, &value) && parser_expect_end(&parser) &&
        (value.in_formula || formula_add(&parser, FORMULA_CONSTANT, 0, value.number, &value)))
        formula_add(&parser, FORMULA_END, 0, 0, &value);
    return conclude(&parser, text) ? formula.count : 0;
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
