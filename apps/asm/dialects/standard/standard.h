// The directives of the language that RARS, Venus, Ripes and GNU as share.
#pragma once

#include "apps/asm/assembler.h"

// statement.c
void note_gnu_idiom(Assembler *as);
bool statement_emit(Assembler *as, Code *code);
bool insn_directive(Assembler *as, int unused);

// widen.c
bool needs_widening(const Code *code);
bool emit_widened(Assembler *as, const Code *code);

// directive.c
enum {
    FOREIGN = 1,     // only GNU as has it
    ANYWHERE = 2,    // it is read in a discarded section too
    CONDITIONAL = 4, // it is read in a skipped arm too
};

// `run` is called with the parser just past the name, and with the row's `argument`.
typedef struct Directive {
    LongKeyword name;
    bool (*run)(Assembler *as, int argument);
    uint8_t argument, flags;
} Directive;

extern const Directive directives[]; // a row without `run` ends it
bool directive_unknown(Assembler *as, Span name);

// compiler.c
bool file_directive(Assembler *as, int unused);
bool loc_directive(Assembler *as, int unused);
bool size_directive(Assembler *as, int unused);
bool ident_directive(Assembler *as, int unused);
bool attribute_directive(Assembler *as, int unused);

// layout.c
bool align_naturally(Assembler *as, uint32_t size); // as RARS does before data
bool text_directive(Assembler *as, int rank);
bool section_directive(Assembler *as, int pushes);
bool named_section_directive(Assembler *as, int rank);
bool previous_directive(Assembler *as, int pops);
enum { ALIGN_PLAIN, ALIGN_POWER, ALIGN_BYTES, FILL_HALVES = 4, FILL_WORDS = 8 }; // a fill is added
bool align_directive(Assembler *as, int style);
bool nop_directive(Assembler *as, int unused);
bool org_directive(Assembler *as, int unused);
bool common_directive(Assembler *as, int is_local);
bool extern_directive(Assembler *as, int unused);

// data.c
typedef enum {
    LIST_WORD,
    LIST_BYTE,
    LIST_HALF,
    LIST_DOUBLEWORD,
    LIST_FLOAT,
    LIST_DOUBLE,
    LIST_ASCII,
    LIST_ASCIZ,
    LIST_UNALIGNED = 8, // added to another
} ListKind;

bool list_directive(Assembler *as, int kind);
bool block_directive(Assembler *as, int kind);       // .dcb and .ds: a count, and a value
bool wide_string_directive(Assembler *as, int size); // of each character
bool space_directive(Assembler *as, int unused);
bool fill_directive(Assembler *as, int unused);

// rare_data.c
bool leb128_directive(Assembler *as, int is_signed);
bool octa_directive(Assembler *as, int unused);
bool float16_directive(Assembler *as, int exponent_bits);
