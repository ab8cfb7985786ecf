// Expressions that wait for a later definition or for the link. `(end - start) / 4` is stored as
// two operations, each with a nameless symbol to receive its result. So a fix-up never needs more
// than one symbol and a number, however long the expression was.
#include "apps/asm/assembler.h"

typedef struct Deferred {
    Value left, right;
    Symbol *result;
    SourceLine line;
    uint8_t operation;
    bool wraps;
} Deferred;

static bool defer(Assembler *as, Symbol *result, Calc operation, const Value *left,
                  const Value *right) {
    Deferred *entry = result ? grow(as, &as->names.deferred, sizeof *entry) : NULL;
    if (!entry)
        return false;
    *entry = (Deferred){
        *left, *right, result, as->input.frame.origin, operation, as->parser.syntax->wraps};
    result->kind = KIND_DEFERRED;
    return true;
}

bool defer_operation(Assembler *as, Calc operation, Value *left, const Value *right) {
    Symbol *result = symbol_anonymous(as);
    if (!defer(as, result, operation, left, right))
        return false;
    *left = (Value){.symbol = result};
    return true;
}

bool defer_definition(Assembler *as, Symbol *symbol, const Value *value) {
    return defer(as, symbol, CALC_ADD, value, &(Value){0});
}

// A strong global wins over a weak one, and either over the library.
const Symbol *symbol_definition(const Assembler *as, const Symbol *symbol) {
    const Symbol *found = symbol->kind == KIND_UNDEFINED ? NULL : symbol, *other;
    if (found && !found->weak)
        return found;
    if (symbol->scope == LIBRARY_SCOPE || char_is(*symbol->name, CHAR_DIGIT))
        return found;
    const Symbol *library = NULL, *first_weak = NULL;
    for (uint32_t cursor = 0; (other = symbol_namesake(as, symbol_name(symbol), &cursor));) {
        if (other->kind == KIND_UNDEFINED || other->kind > KIND_DEFERRED)
            continue;
        if (other->scope == LIBRARY_SCOPE)
            library = other;
        else if (other->global && !other->weak)
            return other;
        else if (other->global && (!first_weak || other->scope < first_weak->scope))
            first_weak = other;
    }
    if (first_weak)
        return first_weak;
    return library && library_serves(as, symbol) ? library : NULL;
}

// A weak name that nobody defines is 0. One that is defined may still lose to another file's.
static void resolve_symbol(const Assembler *as, Value *value, bool linking) {
    const Symbol *symbol = linking ? symbol_definition(as, value->symbol) : value->symbol;
    uint32_t address;
    if (!symbol && link_supplies(as, symbol_name(value->symbol), &address)) {
        *value = (Value){.number = value->number + address, .is_address = true};
    } else if (!symbol) {
        if (value->symbol->weak)
            value->symbol = NULL;
    } else if ((symbol->kind == KIND_LABEL || symbol->kind == KIND_CONSTANT) &&
               (linking || !symbol->weak)) {
        int64_t addend = value->number;
        *value = symbol_as_value(symbol);
        value->number = (int64_t)((uint64_t)value->number + addend);
    }
}

bool value_resolve(const Assembler *as, Value *value, bool linking) {
    if (value->symbol)
        resolve_symbol(as, value, linking);
    if (linking && value->section) {
        value->number = (int64_t)((uint64_t)value->number + section_base(as, value->section));
        value->section = 0;
    }
    return !value->symbol;
}

static bool settle(Assembler *as, Deferred *entry, bool linking) {
    if (entry->result->kind != KIND_DEFERRED || !value_resolve(as, &entry->left, linking) ||
        !value_resolve(as, &entry->right, linking))
        return false;
    Value value = entry->left;
    if (!value_fold(entry->operation, &value, &entry->right))
        return false;
    if (!calc_apply(entry->operation, entry->wraps, &value.number, entry->right.number))
        return false;
    symbol_assign(entry->result, &value);
    return true;
}

// One pass settles all that depend only on earlier entries.
void deferred_settle(Assembler *as, bool linking) {
    Deferred *entries = (Deferred *)as->names.deferred.bytes;
    size_t count = as->names.deferred.size / sizeof *entries;
    bool progress = true;
    for (int pass = 0; progress && pass < LIMIT_FORWARD_DEFINITIONS; pass++) {
        size_t kept = 0;
        for (size_t i = 0; i < count; i++)
            if (!settle(as, &entries[i], linking))
                entries[kept++] = entries[i];
        progress = kept != count;
        count = kept;
    }
    as->names.deferred.size = count * sizeof *entries;
}

void report_undefined(Assembler *as, SourceLine line, const Symbol *symbol) {
    Span name = symbol_name(symbol);
    if (as->stopped)
        return;
    if (char_is(*name.start, CHAR_DIGIT))
        parser_fail(&as->parser, (Span){0}, "there is no label '%.*s' after this line", SPAN(name));
    else if (symbol->kind != KIND_UNDEFINED)
        parser_fail(&as->parser, (Span){0}, "'%.*s' must be defined before it is used", SPAN(name));
    else
        refuse_undefined(&as->parser, as->program, name, (Span){0});
    if (!char_is(*name.start, CHAR_DIGIT))
        library_advise(as, symbol);
    report_at(as, line, name);
}

bool symbol_is_missing(const Assembler *as, const Symbol *symbol) {
    const Symbol *definition = symbol_definition(as, symbol);
    return !definition || definition->kind > KIND_DEFERRED;
}

static void report_entry(Assembler *as, Deferred *entry) {
    bool known = value_resolve(as, &entry->left, true);
    known &= value_resolve(as, &entry->right, true);
    if (known &&
        !calc_apply(entry->operation, entry->wraps, &entry->left.number, entry->right.number)) {
        parser_fail(&as->parser, (Span){0}, "division by zero");
        report_at(as, entry->line, (Span){0});
    }
    const Symbol *awaited[] = {entry->left.symbol, entry->right.symbol};
    for (int i = 0; i < 2; i++)
        if (awaited[i] && symbol_is_missing(as, awaited[i]))
            report_undefined(as, entry->line, awaited[i]);
}

// Entries that only wait for another that failed are not worth a message.
void deferred_report(Assembler *as) {
    Deferred *entries = (Deferred *)as->names.deferred.bytes;
    size_t count = as->names.deferred.size / sizeof *entries;
    for (size_t i = 0; i < count && !as->stopped; i++)
        report_entry(as, &entries[i]);
    if (count && !as->report.errors) {
        parser_fail(&as->parser, (Span){0},
                    "this value depends on itself, or is past the limit of %d forward definitions",
                    LIMIT_FORWARD_DEFINITIONS);
        report_at(as, entries[0].line, (Span){0});
    }
}
