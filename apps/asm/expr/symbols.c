// The hash table of names, with linear probing. A symbol's file is not hashed, so that one probe
// sequence passes all the symbols of a name: that is how the link finds a global.
#include "apps/asm/assembler.h"

static uint32_t slot_count(const Buffer *table) {
    return table->size / sizeof(Symbol *);
}

static uint32_t first_slot(const Buffer *table, Span name) {
    uint32_t hash = 0;
    for (uint32_t i = 0; i < name.length; i++)
        hash = (hash + (uint8_t)name.start[i]) * 0x9e3779b1;
    hash = (hash ^ hash >> 15) * 0x85ebca6b;
    return (uint64_t)hash * slot_count(table) >> 32;
}

static uint32_t next_slot(const Buffer *table, uint32_t slot) {
    return slot + 1 < slot_count(table) ? slot + 1 : 0;
}

static bool is_named(const Symbol *symbol, Span name) {
    if (symbol->length != name.length)
        return false;
    uint32_t left = name.length;
    while (left && symbol->name[left - 1] == name.start[left - 1])
        left--;
    return !left;
}

static NameSpace space_of(const Symbol *symbol) {
    if (symbol->kind == KIND_MACRO)
        return SPACE_MACROS;
    return symbol->kind == KIND_SECTION ? SPACE_SECTIONS : SPACE_VALUES;
}

// The name's slot, or the empty one where it would go.
static Symbol **find_slot(const Assembler *as, Span name, NameSpace space) {
    Symbol **slots = (Symbol **)as->names.table.bytes;
    uint32_t slot = first_slot(&as->names.table, name);
    for (const Symbol *symbol; (symbol = slots[slot]); slot = next_slot(&as->names.table, slot))
        if (is_named(symbol, name) && symbol->scope == as->names.scope && space_of(symbol) == space)
            break;
    return &slots[slot];
}

Symbol *symbol_find(const Assembler *as, Span name, NameSpace space) {
    return as->names.table.size ? *find_slot(as, name, space) : NULL;
}

Symbol *symbol_namesake(const Assembler *as, Span name, uint32_t *cursor) {
    Symbol **slots = (Symbol **)as->names.table.bytes;
    if (!as->names.table.size)
        return NULL;
    uint32_t slot =
        *cursor ? next_slot(&as->names.table, *cursor - 1) : first_slot(&as->names.table, name);
    while (slots[slot] && (!is_named(slots[slot], name) || space_of(slots[slot]) != SPACE_VALUES))
        slot = next_slot(&as->names.table, slot);
    *cursor = slot + 1;
    return slots[slot];
}

// The new table is built after the old one in the same buffer, and then moved down.
static bool enlarge(Assembler *as) {
    uint32_t old_count = slot_count(&as->names.table);
    size_t size = (old_count ? old_count * ASM_NAMES_GROWTH_HALVES / 2 : ASM_FIRST_NAME_SLOTS) *
                  sizeof(Symbol *);
    Buffer table = {.bytes = grow(as, &as->names.table, size), .size = size};
    if (!table.bytes)
        return false;
    Symbol **old = (Symbol **)as->names.table.bytes, **slots = memset(table.bytes, 0, size);
    for (uint32_t i = 0; i < old_count; i++) {
        if (!old[i])
            continue;
        uint32_t slot = first_slot(&table, symbol_name(old[i]));
        while (slots[slot])
            slot = next_slot(&table, slot);
        slots[slot] = old[i];
    }
    memmove(old, slots, size);
    as->names.table.size = size;
    buffer_trim(as->arena, &as->names.table);
    return true;
}

static Symbol *create(Assembler *as, Span name) {
    Symbol *symbol = program_new_symbol(as->program, name.start, name.length);
    if (symbol)
        symbol->scope = as->names.scope;
    else
        out_of_memory(as);
    return symbol;
}

Symbol *symbol_anonymous(Assembler *as) {
    return create(as, (Span){"", 0});
}

Symbol *symbol_enter(Assembler *as, Span name, NameSpace space) {
    static const uint8_t kinds[] = {KIND_UNDEFINED, KIND_MACRO, KIND_SECTION};
    if (name.length >> SYMBOL_LENGTH_BITS) {
        parser_past_limit(&as->parser, name, "bytes in a name", (1u << SYMBOL_LENGTH_BITS) - 1);
        return NULL;
    }
    if (8 * (as->names.count + 1) > ASM_NAMES_FULL_EIGHTHS * slot_count(&as->names.table) &&
        !enlarge(as))
        return NULL;
    Symbol **slot = find_slot(as, name, space);
    if (*slot)
        return *slot;
    size_t index = slot - (Symbol **)as->names.table.bytes;
    Symbol *symbol = create(as, name);
    if (symbol) {
        symbol->kind = kinds[space];
        ((Symbol **)as->names.table.bytes)[index] = symbol;
        as->names.count++;
    }
    return symbol;
}

Symbol *symbol_supersede(Assembler *as, Symbol *old) {
    Symbol *symbol = create(as, symbol_name(old));
    if (!symbol)
        return NULL;
    symbol->global = old->global;
    old->hidden = true;
    return *find_slot(as, symbol_name(old), SPACE_VALUES) = symbol;
}
