// Where assemblers give the same source different meanings. A dialect is a set of these; with none,
// the meaning is RARS's. docs/reference/assembler.md has the table.
#pragma once

typedef enum {
    // These choose among the forms of a mnemonic, and must fit Pseudo.needs.
    MEANS_ADDI_MOVE = 1 << 0,     // mv is addi, and not add
    MEANS_CALL_BY_RA = 1 << 1,    // call leaves t1 alone
    MEANS_OFFSET_STORES = 1 << 2, // `sw t1 4 t0` is `sw t1, 4(t0)`, and no store to address 4

    MEANS_SHORT_LI = 1 << 3,         // li leaves out an addi of 0
    MEANS_ABSOLUTE_TARGETS = 1 << 4, // a number as a branch target is an address, if it can be one
    MEANS_FAR_BRANCHES = 1 << 5,     // a conditional branch may have any length
    MEANS_WIDE_MASKS = 1 << 6,       // 0x800 to 0xfff as an immediate are the negative numbers
    MEANS_PACKED_DATA = 1 << 7,      // .word and its kin are not aligned
    MEANS_ALIGN_BYTES = 1 << 8,      // .align counts bytes, and not powers of two
    MEANS_DECIMAL_ZEROS = 1 << 9,    // 010 is ten
    MEANS_FLOAT_BITS = 1 << 10,      // `.float 0x3f800000` is 1.0
    MEANS_DASH_NAMES = 1 << 11,      // `loop-end` is one name
    MEANS_DEFINES = 1 << 12,         // #define and #ifdef are no comments
    MEANS_NAMES_AGAIN = 1 << 13,     // a label or .eqv may be defined again, and an .eqv be empty
    MEANS_GNU = 1 << 14,             // GNU's sections, .align, escapes, lists and .end
    MEANS_TOP_BIT = 1 << 15,         // `|x` is the number of the highest bit that is set
    MEANS_ANY_IMMEDIATE = 1 << 16,   // an immediate or an offset may have 32 bits; see widen.c
    MEANS_DIGIT_NAMES = 1 << 17,     // a label may start with a digit, as in `2nd_loop`

    // A file turns this on for itself.
    MEANS_ZBB = 1 << 18, // sext.b, sext.h and zext.h are single instructions
} Meaning;
