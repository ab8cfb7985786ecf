// Gives the assembler's expression parser the names and the memory of a guest.
#include "apps/analysis/debug/expression.h"

#include "apps/machines/devices/devices.h"
#include "apps/program/event.h"

#include <string.h>

// A formula's variable is a register's number, VARIABLE_PC, or FIRST_CSR plus a CSR's number.
enum { VARIABLE_PC = REG_COUNT, FIRST_CSR };

bool expression_names_place(const Guest *guest, const char *name, size_t length, Place *place) {
    const Terms *terms = terms_of(guest->program);
    if (length > 1 && *name == '$' && terms->find_register(name, length) < 0) { // as in GDB
        name++;
        length--;
    }
    int reg = terms->find_register(name, length);
    int csr = isa_find_csr(name, length);
    if (reg >= 0)
        *place = (Place){(uint32_t)reg, PLACE_REGISTER, 0};
    else if (length == 2 && memcmp(name, "pc", 2) == 0)
        *place = (Place){0, PLACE_PC, 0};
    else if (csr >= 0 && !program_find_symbol(guest->program, name, length, &(SymbolInfo){0}))
        *place = (Place){(uint32_t)csr, PLACE_CSR, 0};
    else
        return false;
    return place_read(guest, *place, &(uint64_t){0});
}

static bool find_variable(void *guest, const char *name, size_t length, uint32_t *id) {
    static const uint8_t first_ids[] = {[PLACE_PC] = VARIABLE_PC, [PLACE_CSR] = FIRST_CSR};
    Place place;
    if (!expression_names_place(guest, name, length, &place))
        return false;
    *id = first_ids[place.kind] + place.where;
    return true;
}

// A machine with narrow registers keeps them sign-extended, so they need no converting.
uint32_t expression_variable(const Guest *guest, uint32_t id) {
    if (id == VARIABLE_PC)
        return terms_from_guest(terms_of(guest->program), guest->pc);
    uint64_t bits;
    place_read(guest,
               id < REG_COUNT ? (Place){id, PLACE_REGISTER, 0}
                              : (Place){id - FIRST_CSR, PLACE_CSR, 0},
               &bits);
    return (uint32_t)bits;
}

static bool look_up(void *user, const char *name, size_t length, uint32_t *value) {
    const Guest *guest = user;
    SymbolInfo symbol;
    if (find_variable(user, name, length, value))
        *value = expression_variable(guest, *value);
    else if (!program_find_symbol(guest->program, name, length, &symbol))
        return BOARD_HAS_OTHER_CHIPS && device_register_address(guest, name, length, value);
    else if (symbol.kind == SYMBOL_LABEL)
        *value = terms_from_guest(terms_of(guest->program), symbol.value);
    else
        *value = symbol.value;
    return true;
}

bool expression_load(void *user, uint32_t address, uint32_t *value) {
    const Guest *guest = user;
    const Terms *terms = terms_of(guest->program);
    bool mapped = peek_anywhere(guest, terms_to_guest(terms, address), value, terms->word_bytes);
    *value = mapped ? (uint32_t)terms_signed(terms, *value) : 0;
    return mapped;
}

AsmContext instruction_context(const Guest *guest) {
    return (AsmContext){.program = guest ? guest->program : NULL,
                        .pc = guest ? guest->pc : 0,
                        .report = event_diagnose};
}

static AsmContext expression_context(const Guest *guest) {
    AsmContext context = instruction_context(guest);
    context.lookup = look_up;
    context.variable = find_variable;
    context.load = expression_load;
    context.user = (void *)guest;
    return context;
}

bool expression_evaluate(const Guest *guest, const char *text, uint32_t *value) {
    AsmContext context = expression_context(guest);
    return asm_evaluate(&context, text, value);
}

bool expression_is_constant(const Guest *guest, const char *text) {
    AsmContext context = expression_context(guest);
    FormulaStep steps[2];
    context.report = NULL;
    return asm_compile(&context, text, steps, 2) && steps[0].kind == FORMULA_CONSTANT;
}

// No expression has more steps than characters, but for the one that ends it.
Compilation expression_compile(const Guest *guest, const char *text, Buffer *steps) {
    AsmContext context = expression_context(guest);
    size_t capacity = strlen(text) + 1;
    FormulaStep *first = buffer_extend(guest->arena, steps, capacity * sizeof *first);
    if (!first)
        return COMPILE_NO_ROOM;
    size_t count = asm_compile(&context, text, first, capacity);
    steps->size -= (capacity - count) * sizeof *first;
    buffer_trim(guest->arena, steps);
    return count ? COMPILED : COMPILE_FAILED;
}
