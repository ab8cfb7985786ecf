// How a macro or a repeated block is kept in Macros.definitions.
#pragma once

#include "apps/asm/assembler.h"

enum { COST_OF_A_LINE = 8 }; // in bytes of LIMIT_EXPANDED_BYTES, beyond its text

// A binding gives a parameter its value. It is stored as the name, a NUL, one of these flags, the
// value and a NUL. An empty name ends a list of them.
enum { BINDING_PLAIN = ' ', BINDING_REQUIRED = 'r', BINDING_REST = 'v' };

// Followed by bindings (the parameters with their defaults, or one for each turn of .irp), the
// body, and in RARS's style the labels in the body, as bindings too.
typedef struct Definition {
    Symbol *macro; // NULL for a repeat
    SourceLine at;
    uint32_t overload; // the definition before it with the same name
    uint32_t body, body_end, end, lines;
    uint32_t count; // of parameters or turns
    bool is_macro, rars_style, has_bindings;
    bool has_locals; // it says LOCAL, so its labels are private as in RARS's style
} Definition;

static inline Definition *definition_at(const Assembler *as, uint32_t offset) {
    return (Definition *)(as->macros.definitions.bytes + offset);
}

// `name` and `value` must not lie in a Buffer.
bool add_binding(Assembler *as, Buffer *buffer, Span name, char flag, Span value);

// The next of a list of arguments, or false at its end. The list stops at `end`.
bool next_argument(const char **cursor, const char *end, bool keeps_empty, Span *argument);
Span unquoted(Span text);

bool start_repeat(Assembler *as, uint32_t definition);

const char *next_binding(const char *binding);
const char *find_binding(const char *bindings, Span name); // its value, or NULL
