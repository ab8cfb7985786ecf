// The one parser of expressions, for every dialect and for the debugger. What cannot be computed
// yet is left to deferred.c.
#include "apps/asm/assembler.h"
#include "kernel/lib/bytes.h"

// clang-format off
const Operator gnu_operators[] = {
    {"+", 4, CALC_ADD},           {"-", 4, CALC_SUBTRACT},       {"*", 6, CALC_MULTIPLY},
    {"/", 6, CALC_DIVIDE},        {"%", 6, CALC_REMAINDER},      {"<<", 6, CALC_SHIFT_LEFT},
    {">>", 6, CALC_SHIFT_RIGHT},  {"&&", 2, CALC_BOTH},          {"||", 1, CALC_EITHER},
    {"==", 3, CALC_EQUAL},        {"!=", 3, CALC_UNEQUAL},       {"<>", 3, CALC_UNEQUAL},
    {"<=", 3, CALC_LESS_EQUAL},   {">=", 3, CALC_GREATER_EQUAL}, {"<", 3, CALC_LESS},
    {">", 3, CALC_GREATER},       {"&", 5, CALC_AND},            {"|", 5, CALC_OR},
    {"^", 5, CALC_XOR},           {"!", 5, CALC_OR_NOT},         {"", 0, 0},
};
// clang-format on

// Whether the unknown parts add or cancel, so that only the numbers need computing.
static bool fold_unknowns(Calc operation, Value *left, const Value *right) {
    if (value_is_known(right))
        return value_is_known(left) || operation == CALC_ADD || operation == CALC_SUBTRACT;
    if (operation == CALC_ADD && value_is_known(left)) {
        left->symbol = right->symbol;
        left->section = right->section;
        return true;
    }
    if (operation != CALC_SUBTRACT || left->symbol != right->symbol ||
        left->section != right->section)
        return false;
    left->symbol = NULL;
    left->section = 0;
    return true;
}

bool value_fold(Calc operation, Value *left, const Value *right) {
    if (!fold_unknowns(operation, left, right))
        return false;
    // An address stays one when it is moved or masked. The distance between two is a plain number.
    if (operation == CALC_ADD || operation == CALC_SUBTRACT)
        left->is_address = left->is_address != right->is_address;
    else
        left->is_address &= operation == CALC_AND;
    return true;
}

static bool combine_in_formula(Parser *parser, Calc operation, Value *left, const Value *right) {
    if (!right->in_formula)
        return formula_add(parser, FORMULA_CONSTANT_RIGHT, operation, right->number, left);
    FormulaKind kind = left->in_formula ? FORMULA_COMBINE : FORMULA_CONSTANT_LEFT;
    return formula_add(parser, kind, operation, left->number, left);
}

bool value_combine(Parser *parser, Calc operation, Value *left, const Value *right) {
    if (left->in_formula || right->in_formula)
        return combine_in_formula(parser, operation, left, right);
    if (!value_fold(operation, left, right))
        return defer_operation(parser->as, operation, left, right);
    return calc_apply(operation, parser->syntax->wraps, &left->number, right->number) ||
           parser_fail(parser, (Span){parser->consumed - 1, 1}, "division by zero");
}

static bool context_value(const AsmContext *context, Span name, Value *value) {
    SymbolInfo symbol = {.value = context->pc, .kind = SYMBOL_LABEL};
    if (context->lookup && context->lookup(context->user, name.start, name.length, &symbol.value))
        symbol.kind = SYMBOL_CONSTANT;
    else if (!span_equals(name, ".") &&
             !(context->program &&
               program_find_symbol(context->program, name.start, name.length, &symbol)))
        return false;
    *value = (Value){.number = (int32_t)symbol.value, .is_address = symbol.kind == SYMBOL_LABEL};
    return true;
}

bool name_value(Parser *parser, Span name, Value *value) {
    if (parser->as)
        return symbol_value(parser->as, name, value);
    const AsmContext *context = parser->context;
    uint32_t id;
    if (parser->formula && context->variable(context->user, name.start, name.length, &id))
        return formula_add(parser, FORMULA_VARIABLE, 0, id, value);
    return context_value(parser->context, name, value) ||
           refuse_undefined(parser, parser->context->program, name, name);
}

bool name_is_defined(Parser *parser, Span name) {
    SymbolInfo info;
    if (!parser->as)
        return parser->context->program &&
               program_find_symbol(parser->context->program, name.start, name.length, &info);
    const Symbol *symbol = symbol_find(parser->as, name, SPACE_VALUES);
    return (symbol && symbol->kind != KIND_UNDEFINED) ||
           find_predefined(parser->as->program->machine, name, &info.value);
}

// 1b and 1f are numeric labels; 0b1 and 0x1f are numbers.
static bool is_numeric_label(Span text) {
    char last = span_end(text)[-1];
    return (last == 'b' || last == 'f') && strspn(text.start, "0123456789") == text.length - 1;
}

bool is_digit_name(const Parser *parser, Span text) {
    if (BOARD_FAVOURS_SIZE || !parser_means(parser, MEANS_DIGIT_NAMES))
        return false;
    size_t digits = strspn(text.start, "0123456789");
    return digits < text.length && text.start[digits] != '.' && !is_numeric_label(text) &&
           !(digits == 1 && *text.start == '0' && strchr("xXbB", text.start[1]));
}

// number = digits | digits "b" | digits "f"
static bool number(Parser *parser, Value *value) {
    Span text = parser->token.text;
    lex_next(parser);
    if (is_digit_name(parser, text))
        return name_value(parser, text, value);
    if (!parser->as || !is_numeric_label(text))
        return parse_number(parser, text, &value->number);
    return numeric_label_value(parser->as, (Span){text.start, text.length - 1},
                               span_end(text)[-1] == 'f', value);
}

static bool name(Parser *parser, Value *value) {
    Span text = parser->token.text;
    lex_next(parser);
    return name_value(parser, text, value);
}

// operand = number | name | CHARACTER
static bool operand(Parser *parser, Value *value) {
    *value = (Value){0};
    OperandResult own =
        parser->syntax->operand ? parser->syntax->operand(parser, value) : OPERAND_DECLINED;
    if (own != OPERAND_DECLINED)
        return own == OPERAND_READ;
    switch (parser->token.kind) {
    case TOKEN_NUMBER: return number(parser, value);
    case TOKEN_NAME: return name(parser, value);
    case TOKEN_CHARACTER: return parse_character(parser, &value->number);
    default: return parser_expected(parser, "a number or a name");
    }
}

static bool load_word(Parser *parser, Value *value) {
    uint32_t word, address = value->number;
    if (parser->formula)
        return (value->in_formula || formula_add(parser, FORMULA_CONSTANT, 0, address, value)) &&
               formula_add(parser, FORMULA_LOAD, 0, 0, value);
    if (!parser->context->load(parser->context->user, address, &word))
        return parser_fail(parser, (Span){parser->consumed - 1, 1}, "cannot read 0x%08x", address);
    *value = (Value){.number = (int32_t)word};
    return true;
}

static bool at_prefix(const Parser *parser) {
    int kind = parser->token.kind;
    return kind == '-' || kind == '(' || kind == '+' || kind == '~' || kind == '!' ||
           (kind == '|' && parser_means(parser, MEANS_TOP_BIT)) ||
           (kind == '*' && parser->context && (parser->context->load || parser->formula));
}

static bool apply_prefix(Parser *parser, char prefix, Value *value) {
    static const Value zero, minus_one = {.number = -1};
    switch (prefix) {
    case '-': return value_combine(parser, CALC_MULTIPLY, value, &minus_one);
    case '~': return value_combine(parser, CALC_XOR, value, &minus_one);
    case '!': return value_combine(parser, CALC_NEITHER, value, &zero);
    case '|': return value_combine(parser, CALC_TOP_BIT32, value, &zero);
    case '*': return load_word(parser, value);
    default: return true;
    }
}

// What has been read and cannot be applied yet. After `2 * -(3 + ` it is: * - ( +, with the left
// operands 2 and 3. This takes far less of a small board's stack than recursion would.
enum { MOST_BINARY = LIMIT_EXPRESSION_DEPTH * ASM_OPERATORS_PER_LEVEL + 1, BINARY = 0x80 };

typedef struct Pending {
    Value lefts[MOST_BINARY];
    // A prefix's character, or BINARY plus an index into the syntax's operators.
    uint8_t items[LIMIT_EXPRESSION_DEPTH + MOST_BINARY];
    uint16_t prefixes, binaries;
} Pending;

static unsigned depth_limit(const Parser *parser) {
    _Static_assert(LIMIT_DEBUGGER_EXPRESSION_DEPTH <= LIMIT_EXPRESSION_DEPTH, "Pending holds both");
    if (parser->as)
        return LIMIT_EXPRESSION_DEPTH;
    return LIMIT_DEBUGGER_EXPRESSION_DEPTH;
}

static bool too_deep(Parser *parser) {
    return parser_past_limit(parser, parser->token.text, "levels in an expression",
                             depth_limit(parser));
}

static bool push_prefixes(Parser *parser, Pending *pending) {
    while (at_prefix(parser)) {
        uint8_t prefix = parser->token.kind;
        lex_next(parser);
        if (pending->prefixes == depth_limit(parser))
            return too_deep(parser);
        pending->items[pending->binaries + pending->prefixes++] = prefix;
    }
    return true;
}

static bool push_binary(Parser *parser, Pending *pending, const Operator *found,
                        const Value *left) {
    if (pending->binaries > depth_limit(parser) * ASM_OPERATORS_PER_LEVEL)
        return too_deep(parser);
    pending->items[pending->binaries + pending->prefixes] =
        BINARY | (found - parser->syntax->operators);
    pending->lefts[pending->binaries++] = *left;
    lex_from(parser, parser->token.text.start + strlen(found->text));
    return true;
}

// Applies to `value` all that is pending, back to a parenthesis or to an operator that binds less
// tightly than `precedence`.
static bool apply_pending(Parser *parser, Pending *pending, unsigned precedence, Value *value) {
    while (pending->binaries || pending->prefixes) {
        uint8_t item = pending->items[pending->binaries + pending->prefixes - 1];
        const Operator *binary = item & BINARY ? &parser->syntax->operators[item & ~BINARY] : NULL;
        if (item == '(' || (binary && binary->precedence < precedence))
            break;
        if (binary) {
            Value *left = &pending->lefts[--pending->binaries];
            if (!value_combine(parser, binary->operation, left, value))
                return false;
            *value = *left;
        } else {
            pending->prefixes--;
            if (!apply_prefix(parser, (char)item, value))
                return false;
        }
    }
    return true;
}

// In a list without commas, a sign that is glued to what follows it starts the next value.
static bool starts_next_value(const Parser *parser, const Pending *pending) {
    const char *sign = parser->token.text.start;
    return parser->in_list && (*sign == '-' || *sign == '+') && sign != parser->consumed &&
           !char_is(sign[1], CHAR_BLANK) &&
           !memchr(pending->items, '(', pending->binaries + pending->prefixes);
}

static const Operator *find_operator(const Parser *parser, const Pending *pending) {
    const Token *token = &parser->token;
    if (token->kind == TOKEN_END || token->kind == ',' || token->kind == '(' ||
        token->kind == ')' || starts_next_value(parser, pending))
        return NULL;
    for (const Operator *entry = parser->syntax->operators; entry->text[0]; entry++)
        if (token->kind == TOKEN_NAME
                ? span_is(token->text, entry->text)
                : entry->text[0] == *token->text.start &&
                      !strncmp(token->text.start, entry->text, strlen(entry->text)))
            return entry;
    return NULL;
}

// expression = term {OPERATOR term}
// term = {"+" | "-" | "~" | "!"} (operand | "(" expression ")")
static __attribute__((noinline)) bool expression(Parser *parser, Value *value) {
    Pending pending;
    pending.prefixes = pending.binaries = 0;
    for (bool needs_operand = true;;) {
        if (needs_operand && (!push_prefixes(parser, &pending) || !operand(parser, value)))
            return false;
        const Operator *next = find_operator(parser, &pending);
        if (!apply_pending(parser, &pending, next ? next->precedence : 0, value))
            return false;
        if (!next && !pending.prefixes)
            return true;
        if (next ? !push_binary(parser, &pending, next, value) : !parser_expect(parser, ')'))
            return false;
        if (!next)
            pending.prefixes--;
        needs_operand = next != NULL;
    }
}

// Tables of data are mostly bare numbers, which need none of the grammar above.
bool parse_expression(Parser *parser, Value *value) {
    char after = *span_end(parser->token.text);
    if (parser->token.kind == TOKEN_NUMBER && (after == ',' || after == '(' || !after) &&
        !parser->syntax->operand) {
        *value = (Value){0};
        return number(parser, value);
    }
    return expression(parser, value);
}

static bool refuse_unknown(Parser *parser, Span text, const Value *value) {
    if (value->symbol && value->symbol->length)
        return parser_fail(parser, text, "'%.*s' must be defined before it is used here",
                           SPAN(symbol_name(value->symbol)));
    return parser_fail(parser, text, "the value of '%.*s' is not known yet", SPAN(text));
}

bool parse_constant(Parser *parser, int64_t low, int64_t high, int64_t *number) {
    Value value;
    lex_more(parser);
    const char *start = parser->token.text.start;
    if (!parse_expression(parser, &value))
        return false;
    Span text = lex_since(parser, start);
    if (value.symbol && input_charge(parser->as, parser->as->names.deferred.size / 64)) {
        deferred_settle(parser->as, false);
        value_resolve(parser->as, &value, false);
    }
    if (!value_is_known(&value))
        return refuse_unknown(parser, text, &value);
    *number = value.number;
    return (*number >= low && *number <= high) ||
           parser_fail(parser, text, "%.*s is outside the range %d to %u", SPAN(text), (int)low,
                       (unsigned)high);
}
