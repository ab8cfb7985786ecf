// The table of names, and values that must wait for a name to be defined.
#pragma once

#include "apps/asm/expr/value.h"

typedef struct Names {
    Buffer table; // a hash table of Symbol pointers
    uint32_t count;
    uint32_t scope;  // the index of the named file being read, whose names these are
    Buffer deferred; // see deferred.c
    // The first of the labels that have no bytes after them yet. RARS moves these along when it
    // aligns the data that follows.
    Symbol *fresh_label;
} Names;

// symbols.c. A file's labels and constants, its macros and its sections do not clash.
typedef enum { SPACE_VALUES, SPACE_MACROS, SPACE_SECTIONS } NameSpace;

Symbol *symbol_find(const Assembler *as, Span name, NameSpace space);
Symbol *symbol_enter(Assembler *as, Span name, NameSpace space); // finds it or makes it
Symbol *symbol_anonymous(Assembler *as);

// Walks the symbols of that name in every file. Start with *cursor = 0.
Symbol *symbol_namesake(const Assembler *as, Span name, uint32_t *cursor);

// Gives the name to a new symbol. Whatever waits for the old one still gets the old one's value.
Symbol *symbol_supersede(Assembler *as, Symbol *old);

// labels.c
bool find_predefined(const Machine *machine, Span name, uint32_t *value);
bool symbol_value(Assembler *as, Span name, Value *value);
Value symbol_as_value(const Symbol *symbol); // of a label or a constant
void symbol_assign(Symbol *symbol, const Value *value);
bool define_label(Assembler *as, Span name);
bool define_symbol(Assembler *as, Span name, const Value *value, bool variable);
bool declare_global(Assembler *as, Span name, bool weak);
bool refuse_redefinition(Assembler *as, Span name);
void move_fresh_labels(Assembler *as, uint32_t address);
bool define_numeric_label(Assembler *as, Span digits);
bool numeric_label_value(Assembler *as, Span digits, bool forward, Value *value);

// deferred.c. With `linking`, the symbols of other files count, and sections have their addresses.
bool defer_operation(Assembler *as, Calc operation, Value *left, const Value *right);
bool defer_definition(Assembler *as, Symbol *symbol, const Value *value);
void deferred_settle(Assembler *as, bool linking);
void deferred_report(Assembler *as);

// Fills in what has become known. Returns whether the value no longer waits for a symbol.
bool value_resolve(const Assembler *as, Value *value, bool linking);
const Symbol *symbol_definition(const Assembler *as, const Symbol *symbol); // in any file, or NULL
bool symbol_is_missing(const Assembler *as, const Symbol *symbol);
void report_undefined(Assembler *as, SourceLine line, const Symbol *symbol);
