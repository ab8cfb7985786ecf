// A finished program's symbols: a list in order of definition, and labels sorted by address.
#include "apps/program/build.h"
#include "kernel/lib/bytes.h"

#include <stdlib.h>
#include <string.h>

enum { FEW_LABELS = 128 }; // searching the list of so few is quick enough

Symbol *program_new_symbol(Program *program, const char *name, size_t length) {
    length = MIN_OF(length, (1u << SYMBOL_LENGTH_BITS) - 1);
    size_t size = MAX_OF(sizeof(Symbol), offsetof(Symbol, name) + length);
    Symbol *symbol = arena_alloc_small(program->arena, size);
    if (symbol) {
        symbol->length = length;
        memcpy(symbol->name, name, length);
    }
    return symbol;
}

void program_list_symbol(Program *program, Symbol *symbol) {
    symbol->next = NULL;
    *(program->last_symbol ? &program->last_symbol->next : &program->first_symbol) = symbol;
    program->last_symbol = symbol;
}

bool program_add_symbol(Program *program, const SymbolInfo *info) {
    Symbol *symbol = program_new_symbol(program, info->name, info->length);
    if (!symbol)
        return false;
    symbol->value = info->value;
    symbol->kind = info->kind == SYMBOL_LABEL ? KIND_LABEL : KIND_CONSTANT;
    symbol->global = info->global;
    program_list_symbol(program, symbol);
    return true;
}

static bool is_label(const Symbol *symbol) {
    return symbol->kind == KIND_LABEL && !symbol->hidden;
}

static bool is_shown(const Symbol *symbol) {
    return is_label(symbol) || (symbol->kind == KIND_CONSTANT && !symbol->hidden);
}

static bool describe(const Symbol *symbol, SymbolInfo *info) {
    if (symbol)
        *info = (SymbolInfo){symbol->name, symbol->length, symbol->value,
                             is_label(symbol) ? SYMBOL_LABEL : SYMBOL_CONSTANT, symbol->global};
    return symbol != NULL;
}

bool program_next_symbol(const Program *program, const Symbol **cursor, SymbolInfo *info) {
    const Symbol *symbol = *cursor ? (*cursor)->next : program->first_symbol;
    while (symbol && !is_shown(symbol))
        symbol = symbol->next;
    if (symbol)
        *cursor = symbol;
    return describe(symbol, info);
}

bool program_find_symbol(const Program *program, const char *name, size_t length,
                         SymbolInfo *info) {
    const Symbol *found = NULL;
    for (const Symbol *symbol = program->first_symbol; symbol; symbol = symbol->next)
        if (symbol->length == length && is_shown(symbol) && !memcmp(symbol->name, name, length) &&
            (!found || (symbol->global && !found->global)))
            found = symbol;
    return describe(found, info);
}

// Among labels at one address, the one that was named first has the highest block.
static int compare_labels(const void *left, const void *right) {
    const Symbol *a = *(const Symbol *const *)left, *b = *(const Symbol *const *)right;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return (a < b) - (a > b);
}

// Text and data are each nearly always in order already, so listing them apart saves the sort.
static void fill_index(const Program *program, const Symbol **index, size_t count) {
    const MemoryMap *map = program->map;
    uint32_t split = MAX_OF(map->text, map->data);
    size_t filled = 0;
    bool sorted = true;
    for (int upper = 0; upper < 2; upper++)
        for (const Symbol *symbol = program->first_symbol; symbol; symbol = symbol->next)
            if (is_label(symbol) && (symbol->value >= split) == upper) {
                sorted &= !filled || index[filled - 1]->value <= symbol->value;
                index[filled++] = symbol;
            }
    if (!sorted)
        qsort(index, count, sizeof(Symbol *), compare_labels);
}

void program_index_labels(Program *program) {
    size_t count = 0;
    for (const Symbol *symbol = program->first_symbol; symbol; symbol = symbol->next)
        count += is_label(symbol);
    program->labels.size = 0;
    if (count > FEW_LABELS &&
        buffer_extend(program->arena, &program->labels, count * sizeof(Symbol *)))
        fill_index(program, (const Symbol **)program->labels.bytes, count);
}

static size_t count_below(const Buffer *labels, uint64_t address) {
    const Symbol *const *index = (const Symbol *const *)labels->bytes;
    size_t low = 0, high = labels->size / sizeof(Symbol *);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (index[middle]->value < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const Symbol *nearest_in_index(const Buffer *labels, uint32_t address) {
    const Symbol *const *index = (const Symbol *const *)labels->bytes;
    size_t count = count_below(labels, address + 1ull);
    return count ? index[count_below(labels, index[count - 1]->value)] : NULL;
}

static const Symbol *nearest_in_list(const Symbol *symbol, uint32_t address) {
    const Symbol *nearest = NULL;
    for (; symbol; symbol = symbol->next)
        if (symbol->value <= address && is_label(symbol) &&
            (!nearest || symbol->value > nearest->value))
            nearest = symbol;
    return nearest;
}

bool program_label_at(const Program *program, uint32_t address, SymbolInfo *info) {
    const Region *region = map_region_at(program->map, address);
    const Symbol *label = program->labels.size ? nearest_in_index(&program->labels, address)
                                               : nearest_in_list(program->first_symbol, address);
    return region && label && label->value >= region->base && describe(label, info);
}
