// The Jim dialect of Manchester's COMP22712, see docs/reference/jim.md. Its files all add to the
// first .text, which ORG moves anywhere, so every address is known as soon as its line is read.
#pragma once

#include "apps/asm/assembler.h"

typedef struct Jim {
    Value offset;     // of the next field of a STRUCT
    Span label;       // of this line
    Span local_label; // of this line, without leading zeros
    Buffer stretches; // the ranges that hold bytes, but for the one from `start` to the pc
    uint32_t start;
    uint32_t lowest, highest; // the ends of all that holds bytes
    uint32_t reach;           // the end of all that is reserved too
    uint32_t code_end;        // of the last instruction
    bool file_has_begun;
} Jim;

static inline Jim *jim_of(const Assembler *as) {
    return as->dialects.state;
}

// False if a file of another dialect has chosen the memory map.
static inline bool jim_has_machine(const Assembler *as) {
    return jim_of(as) && as->program->map->mixed;
}

// What a line's label means. A conditional's is an address, and it is read in a false arm too.
typedef enum { LABEL_IS_ADDRESS, LABEL_IS_ITS_OWN, CONDITIONAL_TOO } JimRole;

typedef struct JimDirective {
    LongKeyword name;
    bool (*run)(Assembler *as, int argument);
    uint8_t argument;
    uint8_t role; // JimRole
} JimDirective;

// statement.c. Refuses all but a comment, and moves past that.
bool jim_end_line(Parser *parser);

// directive.c
const JimDirective *jim_find_directive(Span name);
bool jim_define_label(Assembler *as); // as the pc, if the line has one

// expression.c
extern const Operator jim_operators[];
OperandResult jim_operand(Parser *parser, Value *value);
bool jim_constant(Assembler *as, uint32_t first_guess, uint32_t *number); // needed at once
uint8_t jim_character(const char **cursor);                               // of a string
Span jim_digits(Span number);                                             // without leading zeros

// instruction.c
typedef struct JimInstruction {
    Mnemonic mnemonic;
    uint8_t special;
    uint8_t order; // an atomic instruction's aq and rl
} JimInstruction;

bool jim_find_instruction(Assembler *as, Span name, JimInstruction *found); // `as` may be NULL
int jim_find_register(const Assembler *as, Span name);                      // or -1
int jim_find_csr(Span name); // in upper case, a CSR's name is a constant; else -1
bool jim_instruction(Assembler *as, Span name, JimInstruction instruction);

// memory.c
bool jim_move(Assembler *as, uint32_t address);
bool jim_reserve(Assembler *as, uint32_t size);
bool jim_has_room(Assembler *as, Span where, uint32_t size);

// link.c
void jim_finish(Assembler *as);
