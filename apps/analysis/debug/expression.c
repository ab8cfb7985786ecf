#include "apps/analysis/debug/expression.h"

#include "apps/analysis/debug/machine.h"
#include "apps/ui/shell.h"
#include "apps/vm/trap.h"

#include <stdlib.h>
#include <string.h>

// A label wins over a CSR of the same name: `time` and `cycle` are popular variables.
static bool look_up(void *user, const char *name, size_t length, uint32_t *value) {
    const Guest *guest = user;
    const Terms *terms = terms_of(guest->program);
    int reg = terms->find_register(name, length);
    if (reg >= 0) {
        *value = (uint32_t)terms_signed(terms, (uint32_t)register_bits(guest, (unsigned)reg));
        return true;
    }
    if (length == 2 && memcmp(name, "pc", 2) == 0) {
        *value = terms_from_guest(terms, guest->pc);
        return true;
    }
    SymbolInfo symbol;
    if (program_find_symbol(guest->program, name, length, &symbol)) {
        *value = symbol.kind == SYMBOL_LABEL ? terms_from_guest(terms, symbol.value) : symbol.value;
        return true;
    }
    int csr = isa_find_csr(name, length);
    return csr >= 0 && csr_peek(guest, (uint32_t)csr, value);
}

static bool load(void *user, uint32_t address, uint32_t *value) {
    const Guest *guest = user;
    const Terms *terms = terms_of(guest->program);
    bool mapped = peek_anywhere(guest, terms_to_guest(terms, address), value, terms->word_bytes);
    *value = mapped ? (uint32_t)terms_signed(terms, *value) : 0;
    return mapped;
}

static bool load_anywhere(void *user, uint32_t address, uint32_t *value) {
    load(user, address, value);
    return true;
}

static void ignore(const Diagnostic *diagnostic) {
    (void)diagnostic;
}

AsmContext instruction_context(const Guest *guest) {
    return (AsmContext){.program = guest ? guest->program : NULL,
                        .pc = guest ? guest->pc : 0,
                        .report = shell_diagnose};
}

static AsmContext expression_context(const Guest *guest) {
    AsmContext context = instruction_context(guest);
    context.lookup = look_up;
    context.load = load;
    context.user = (void *)guest;
    return context;
}

bool evaluate(const Guest *guest, const char *text, uint32_t *value) {
    AsmContext context = expression_context(guest);
    return asm_evaluate(&context, text, value);
}

bool evaluate_quietly(const Guest *guest, const char *text, uint32_t *value) {
    AsmContext context = expression_context(guest);
    context.report = ignore;
    return asm_evaluate(&context, text, value);
}

bool expression_is_valid(const Guest *guest, const char *text) {
    AsmContext context = expression_context(guest);
    context.load = load_anywhere;
    uint32_t value;
    return asm_evaluate(&context, text, &value);
}

// Turns "8(sp)" into "8+sp ", which the evaluator reads.
static void rewrite_memory_operand(const Terms *terms, char *text) {
    char *open = strrchr(text, '('), *close = strrchr(text, ')');
    if (!open || open == text || close < open || close[1] != '\0' ||
        strchr("+-*/%&|^~<>( ", open[-1]) ||
        terms->find_register(open + 1, (size_t)(close - open - 1)) < 0)
        return;
    *open = '+';
    *close = '\0';
}

bool evaluate_address(const Guest *guest, char *text, uint32_t *address) {
    const Terms *terms = terms_of(guest->program);
    rewrite_memory_operand(terms, text);
    if (!evaluate(guest, text, address))
        return false;
    *address = terms_to_guest(terms, *address);
    return true;
}

// Its whole name, or its name without the folders.
static bool names_file(const char *path, const char *name, size_t length) {
    size_t size = strlen(path);
    return size >= length && memcmp(path + size - length, name, length) == 0 &&
           (size == length || path[size - length - 1] == '/');
}

bool parse_line(const Program *program, const char *text, SourceLine *line) {
    const char *colon = strrchr(text, ':'), *digits = colon ? colon + 1 : text;
    size_t count = strspn(digits, "0123456789");
    if (count == 0 || count > 9 || digits[count] != '\0')
        return false;
    *line = (SourceLine){.line = (uint32_t)strtoul(digits, NULL, 10)};
    for (const char *path; colon && (path = program_file_name(program, line->file)); line->file++)
        if (names_file(path, text, (size_t)(colon - text)))
            return true;
    return !colon;
}

bool evaluate_code_address(const Guest *guest, char *text, uint32_t *address) {
    const Program *program = guest->program;
    SourceLine line;
    if (parse_line(program, text, &line))
        return program_address_of(program, line, address) ||
               REFUSE("there is no instruction on or after line %u", line.line);
    if (strchr(text, ':'))
        return REFUSE("%s is no line of a file of this program", text);
    if (!evaluate(guest, text + (*text == '*'), address))
        return false;
    *address = terms_to_code(terms_of(program), *address);
    const Region *region = map_region_at(program->map, *address);
    if (!region || !(region->access & REGION_EXECUTE) || *address % (program->compressed ? 2 : 4))
        return REFUSE("%s is not the address of an instruction; `watch` follows data", text);
    return true;
}

int split_keyword(char *text, const char *const *keywords) {
    char *space = strrchr(text, ' ');
    for (int i = 0; space && keywords[i]; i++) {
        if (strcmp(space + 1, keywords[i]) != 0)
            continue;
        while (space > text && space[-1] == ' ')
            space--;
        *space = '\0';
        return i;
    }
    return -1;
}

unsigned split_width(const Guest *guest, char *text) {
    static const char *const widths[] = {"byte", "half", "word", "double", NULL};
    int index = split_keyword(text, widths);
    return index < 0 || index == 2 ? terms_of(guest->program)->word_bytes : 1u << index;
}

bool parse_count(const char *text, uint32_t fallback, uint32_t *count) {
    uint64_t number = fallback;
    if (*text && (!shell_number(text, &number) || number == 0 || number > UINT32_MAX))
        return REFUSE("expected a count from 1 to %u, not '%s'", UINT32_MAX, text);
    *count = (uint32_t)number;
    return true;
}

int fail_unmapped(const Guest *guest, uint32_t address) {
    const Terms *terms = terms_of(guest->program);
    return shell_fail("there is no memory at 0x%0*x", terms_digits(terms),
                      terms_from_guest(terms, address));
}
