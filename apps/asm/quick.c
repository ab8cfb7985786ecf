// A short cut for the lines that make up most of any program: labels, and an instruction whose
// operands are registers and one plain number, name or offset(register). It reads them without
// tokens or expressions, and leaves anything else, mistakes included, to statement.c.
#include "apps/asm/assembler.h"

enum { IS_INTEGER = 1, IS_FLOAT = 2, IS_NUMBER = 4, IS_MEMORY = 8, IS_NAME = 16, IS_LABEL = 32 };
enum { MOST_OPERANDS = 4 };

// What each letter of a form takes, and what it might take that needs the full treatment.
// clang-format off
static const struct {
    uint8_t takes, leaves, fix;
} letters[128] = {
    ['d'] = {IS_INTEGER}, ['s'] = {IS_INTEGER}, ['t'] = {IS_INTEGER}, ['e'] = {IS_INTEGER},
    ['D'] = {IS_FLOAT},   ['S'] = {IS_FLOAT},   ['T'] = {IS_FLOAT},   ['R'] = {IS_FLOAT},
    ['i'] = {IS_NUMBER | IS_LABEL, 0, FIX_IMMEDIATE},
    ['v'] = {IS_NUMBER | IS_LABEL, 0, FIX_IMMEDIATE},
    ['h'] = {IS_NUMBER | IS_LABEL, 0, FIX_SHIFT},
    ['u'] = {IS_NUMBER | IS_LABEL, 0, FIX_UPPER},
    ['l'] = {IS_MEMORY, 0, FIX_IMMEDIATE},
    ['w'] = {IS_MEMORY, 0, FIX_IMMEDIATE},
    ['b'] = {IS_LABEL, IS_NUMBER, FIX_BRANCH},
    ['j'] = {IS_LABEL, IS_NUMBER, FIX_JUMP},
    ['A'] = {IS_LABEL, IS_NUMBER, FIX_IMMEDIATE},
    ['k'] = {0, IS_NUMBER},
    ['K'] = {0, IS_NUMBER},
};
// clang-format on

typedef struct Simple {
    uint8_t kinds[MOST_OPERANDS], registers[MOST_OPERANDS];
    int count;
} Simple;

static inline const char *past(const char *next, unsigned classes) {
    while (char_is(*next, classes))
        next++;
    return next;
}

// Decimal, or hex after 0x. NULL for anything else.
static const char *number(const char *next, Code *code) {
    bool negative = *next == '-';
    const char *digits = next + negative, *end = digits;
    uint64_t wide;
    uint32_t value = 0;
    while (char_is(*end, CHAR_DIGIT))
        value = value * 10 + (*end++ - '0');
    if (*end == 'x' && end == digits + 1 && !value) {
        end = past(end, CHAR_NAME);
        if (!parse_digits(span_between(digits + 2, end), 16, &wide) || wide > UINT32_MAX)
            return NULL;
        value = wide;
    } else if (end == digits || end - digits > 9 || (*digits == '0' && end - digits > 1)) {
        return NULL;
    }
    code->value.number = negative ? -(int64_t)value : value;
    code->where = (Span){next, end - next};
    return end;
}

static inline const char *operand(const char *next, Simple *simple, Code *code) {
    uint8_t kind = IS_NUMBER;
    int reg = 0;
    if (!char_is(*next, CHAR_NAME) || char_is(*next, CHAR_DIGIT)) {
        if (code->where.start || !(next = number(next, code)))
            return NULL;
        if (*next == '(') {
            const char *end = past(++next, CHAR_NAME);
            reg = isa_find_register(next, end - next);
            if (*end != ')' || (unsigned)reg >= REG_F0)
                return NULL;
            kind = IS_MEMORY;
            next = end + 1;
        }
    } else {
        const char *start = next;
        next = past(next + 1, CHAR_NAME);
        reg = isa_find_register(start, next - start);
        kind = reg < 0 ? IS_NAME : reg < REG_F0 ? IS_INTEGER : IS_FLOAT;
        if (reg < 0 && code->where.start)
            return NULL;
        if (reg < 0)
            code->where = (Span){start, next - start};
    }
    simple->kinds[simple->count] = kind;
    simple->registers[simple->count++] = reg & 31;
    return next;
}

// Only a register may do without the comma after it, since `N -1` is an expression.
static bool operands(const char *next, Simple *simple, Code *code) {
    for (next = past(next, CHAR_BLANK); *next;) {
        const char *end = simple->count < MOST_OPERANDS ? operand(next, simple, code) : NULL;
        if (!end)
            return false;
        next = past(end, CHAR_BLANK);
        if (*next == ',')
            next = past(next + 1, CHAR_BLANK);
        else if (*next && (next == end || simple->kinds[simple->count - 1] > IS_FLOAT))
            return false;
    }
    return true;
}

typedef enum { FITS, DIFFERS, GIVE_UP } Outcome;

// A name is looked up only once a form wants a value there: it could be a CSR.
static Outcome bind(Assembler *as, const char *letter, Simple *simple, Code *code) {
    for (int i = 0; i < simple->count; i++, letter++) {
        unsigned takes = letters[(int)*letter].takes, leaves = letters[(int)*letter].leaves;
        if (simple->kinds[i] == IS_NAME && (takes | leaves) & IS_NUMBER) {
            if (!symbol_value(as, code->where, &code->value))
                return GIVE_UP;
            bool constant = value_is_known(&code->value) && !code->value.is_address;
            simple->kinds[i] = constant ? IS_NUMBER : IS_LABEL;
        }
        if (!(takes & simple->kinds[i]))
            return leaves & simple->kinds[i] || (*letter && !takes && !leaves) ? GIVE_UP : DIFFERS;
        code->words[0] |= register_bits(*letter, simple->registers[i]);
        code->fix |= letters[(int)*letter].fix;
    }
    return !*letter || *letter == 'm' ? FITS : DIFFERS;
}

static bool encode(Assembler *as, Mnemonic mnemonic, Simple *simple, Code *code) {
    for (Forms form = {.mnemonic = mnemonic}; forms_next(&form);) {
        if (!form_is_offered(&as->parser, &form))
            continue;
        code->words[0] = 0;
        code->fix = FIX_NONE;
        Outcome outcome = bind(as, form.operands, simple, code);
        if (outcome == FITS)
            form_complete(&as->parser, &form, simple->count, code);
        if (outcome != DIFFERS)
            return outcome == FITS;
    }
    return false;
}

static bool instruction(Assembler *as, Span name) {
    if (as->section.pc & 3 || (as->file.has_macros && symbol_find(as, name, SPACE_MACROS)))
        return false;
    Mnemonic mnemonic = find_mnemonic(as, name);
    Simple simple;
    Code code;
    simple.count = 0;
    code.value = (Value){0};
    code.where.start = NULL;
    code.is_wide = false;
    as->in_instruction = true;
    bool encoded = mnemonic_exists(mnemonic) && operands(span_end(name), &simple, &code) &&
                   encode(as, mnemonic, &simple, &code);
    as->in_instruction = false;
    if (encoded)
        statement_emit(as, &code);
    return encoded;
}

const char *quick_statement(Assembler *as) {
    const char *next = as->line;
    if (as->parser.syntax->statement != statement_standard || as->file.nesting ||
        as->file.skipped || !in_code(as) || as->options->no_pseudo || as->line_went_on)
        return next;
    while (!as->parser.problem.present) {
        const char *start = past(next, CHAR_BLANK), *end = past(start, CHAR_NAME);
        if (!*start)
            break;
        if (end == start || char_is(*start, CHAR_DIGIT) || (*start == '.' && start[1] != 'L'))
            return next;
        if (*end != ':')
            return instruction(as, span_between(start, end)) ? NULL : next;
        define_label(as, span_between(start, end));
        next = end + 1;
    }
    return NULL;
}
