// Defining labels and constants, and asking for their values.
#include "apps/asm/assembler.h"
#include "kernel/lib/bytes.h"

Value symbol_as_value(const Symbol *symbol) {
    return (Value){.number = symbol->value - ((int64_t)symbol->negative << 32),
                   .section = symbol->section,
                   .is_address = symbol->kind == KIND_LABEL};
}

void symbol_assign(Symbol *symbol, const Value *value) {
    symbol->value = (uint32_t)value->number;
    symbol->negative = value->number < 0;
    symbol->section = value->section;
    symbol->kind = value->is_address ? KIND_LABEL : KIND_CONSTANT;
}

static void value_of(const Assembler *as, Symbol *symbol, Value *value) {
    bool known =
        symbol->kind == KIND_CONSTANT || (symbol->kind == KIND_LABEL && !as->parser.keeps_symbols);
    if (known && !symbol->weak) {
        *value = symbol_as_value(symbol);
    } else {
        symbol->awaited = true;
        *value = (Value){.symbol = symbol};
    }
}

bool find_predefined(const Machine *machine, Span name, uint32_t *value) {
    for (const Predefined *each = machine->symbols; each && each->name; each++) {
        if (span_equals(name, each->name)) {
            *value = each->value;
            return true;
        }
    }
    return false;
}

bool symbol_value(Assembler *as, Span name, Value *value) {
    if (name.length == 1 && *name.start == '.') {
        *value = here(as);
        return true;
    }
    if (name.length > 4 && span_end(name)[-4] == '@' && !memcmp(span_end(name) - 3, "plt", 3))
        name.length -= 4;
    Symbol *symbol = symbol_enter(as, name, SPACE_VALUES);
    if (!symbol)
        return false;
    uint32_t number;
    if (symbol->kind == KIND_UNDEFINED && !symbol->awaited &&
        find_predefined(as->program->machine, name, &number)) {
        *value = (Value){.number = number};
        return true;
    }
    if (symbol->kind == KIND_REGISTER || symbol->kind == KIND_TEXT)
        return parser_fail(&as->parser, name, "'%.*s' has no value here", SPAN(name));
    value_of(as, symbol, value);
    return true;
}

// The line of the file being read on which `name:` first stands, or 0. Symbols do not keep it.
static uint32_t find_label_line(const Assembler *as, Span name) {
    SourceLine line = {as->input.frame.at.file, 1};
    for (const char *text; line.line < MIN_OF(as->input.frame.at.line, ASM_LINES_SEARCHED);
         line.line++) {
        size_t length, start = 0;
        if (!(text = program_line_text(as->program, line, &length)))
            break;
        while (start < length && char_is(text[start], CHAR_BLANK))
            start++;
        if (start + name.length < length && !memcmp(text + start, name.start, name.length) &&
            text[start + name.length] == ':')
            return line.line;
    }
    return 0;
}

bool refuse_redefinition(Assembler *as, Span name) {
    uint32_t line = find_label_line(as, name);
    parser_fail(&as->parser, name, "'%.*s' is already defined", SPAN(name));
    return line && parser_help(&as->parser, "it is the label on line %u", line);
}

static bool is_strong_global(const Symbol *symbol) {
    return symbol->global && !symbol->weak && symbol->kind != KIND_UNDEFINED;
}

static bool check_unique(Assembler *as, const Symbol *symbol, Span name) {
    const Symbol *other;
    for (uint32_t cursor = 0;
         is_strong_global(symbol) && (other = symbol_namesake(as, name, &cursor));)
        if (other != symbol && is_strong_global(other))
            return parser_fail(&as->parser, name, "'%.*s' is already a global of %s", SPAN(name),
                               program_file_name(as->program, other->scope));
    return true;
}

bool declare_global(Assembler *as, Span name, bool weak) {
    Symbol *symbol = symbol_enter(as, name, SPACE_VALUES);
    if (!symbol)
        return false;
    symbol->global = !entry_is_drivers(as, name);
    symbol->weak |= weak;
    if (span_equals(name, "_start"))
        note_clue(&as->parser, CLUE_GLOBAL_START);
    return check_unique(as, symbol, name);
}

// A compiler's .L labels are noise to the reader of a listing or a fault.
static void list(Assembler *as, Symbol *symbol) {
    symbol->hidden |= as->file.compiled && symbol->length > 2 && !memcmp(symbol->name, ".L", 2);
    program_list_symbol(as->program, symbol);
    if (as->choice.is_open && memchr(symbol->name, '@', symbol->length))
        note_clue(&as->parser, CLUE_ODD_NAME);
}

static void place_here(Assembler *as, Symbol *symbol) {
    Value address = here(as);
    symbol_assign(symbol, &address);
    list(as, symbol);
    if (!as->names.fresh_label)
        as->names.fresh_label = symbol;
}

// GCC -g makes several of these for each line of C, and only its debugging sections use them.
static bool is_debugging_label(Span name) {
    static const char prefixes[][5] = {".LVL", ".LBB", ".LBE", ".LBI", ".LFB", ".LFE"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes && name.length > 4; i++)
        if (!memcmp(name.start, prefixes[i], 4))
            return strspn(name.start + 4, "0123456789") == name.length - 4;
    return false;
}

bool define_label(Assembler *as, Span name) {
    if (as->file.compiled && is_debugging_label(name))
        return true;
    Symbol *symbol = symbol_enter(as, name, SPACE_VALUES);
    if (!symbol)
        return false;
    if (symbol->kind == KIND_LABEL && parser_means(&as->parser, MEANS_NAMES_AGAIN) &&
        !(symbol = symbol_supersede(as, symbol)))
        return false;
    if (symbol->kind != KIND_UNDEFINED) {
        if (symbol->kind == KIND_LABEL)
            note_clue(&as->parser, CLUE_LABEL_TWICE);
        return refuse_redefinition(as, name);
    }
    place_here(as, symbol);
    return check_unique(as, symbol, name);
}

// A variable may be set again. Uses before its first definition must get the first value, so if
// any may still be waiting, the new value goes to a new symbol.
bool define_symbol(Assembler *as, Span name, const Value *value, bool variable) {
    Symbol *symbol = symbol_enter(as, name, SPACE_VALUES);
    if (!symbol)
        return false;
    if (symbol->kind != KIND_UNDEFINED && !(variable && symbol->variable))
        return refuse_redefinition(as, name);
    if (!fits_word(value->number))
        return parser_fail(&as->parser, name, "the value of '%.*s' does not fit in 32 bits",
                           SPAN(name));
    if (symbol->kind != KIND_UNDEFINED && (symbol->awaited || symbol->kind == KIND_DEFERRED) &&
        !(symbol = symbol_supersede(as, symbol)))
        return false;
    if (symbol->kind == KIND_UNDEFINED)
        list(as, symbol);
    symbol->variable = variable;
    if (!value->symbol)
        symbol_assign(symbol, value);
    else if (!defer_definition(as, symbol, value))
        return false;
    return check_unique(as, symbol, name);
}

void move_fresh_labels(Assembler *as, uint32_t address) {
    for (Symbol *symbol = as->names.fresh_label; symbol; symbol = symbol->next)
        if (symbol->kind == KIND_LABEL && !symbol->variable && symbol->value == as->section.pc)
            symbol->value = address;
}

// The table holds one symbol for each number. `1f` puts an undefined one there for the next `1:` to
// define; until then its `next` points at the label before it, which is what `1b` means.
static Symbol *next_numeric_label(Assembler *as, Span digits) {
    Symbol *latest = symbol_enter(as, digits, SPACE_VALUES);
    if (!latest || latest->kind == KIND_UNDEFINED)
        return latest;
    Symbol *next = symbol_supersede(as, latest);
    if (next)
        next->next = latest;
    return next;
}

bool define_numeric_label(Assembler *as, Span digits) {
    Symbol *symbol = next_numeric_label(as, digits);
    if (!symbol)
        return false;
    symbol->hidden = true;
    place_here(as, symbol);
    return true;
}

bool numeric_label_value(Assembler *as, Span digits, bool forward, Value *value) {
    Symbol *symbol =
        forward ? next_numeric_label(as, digits) : symbol_find(as, digits, SPACE_VALUES);
    if (!forward && symbol && symbol->kind == KIND_UNDEFINED)
        symbol = symbol->next;
    if (!symbol)
        return parser_fail(&as->parser, digits, "there is no label '%.*s' before this line",
                           SPAN(digits));
    value_of(as, symbol, value);
    return true;
}
