// Part of kernel/limits.h.

// Assembler
#define LIMIT_SOURCE_BYTES (32u << 20)
#define LIMIT_EXPANDED_BYTES BY_RAM(1u << 20, 4u << 20, 64u << 20) // text made by macros, .rept
#define LIMIT_LINE_BYTES BY_RAM(256, 4096, 131072)
#define LIMIT_MACRO_DEPTH BY_RAM(8, 32, 64)
#define LIMIT_INCLUDE_DEPTH BY_RAM(4, 16, 16)
#define LIMIT_EXPRESSION_DEPTH BY_RAM(8, 64, 64)
#define LIMIT_ERRORS 20
#define LIMIT_SOURCE_FILES BY_RAM(31, 1024, 4096)
#define LIMIT_SECTIONS BY_RAM(127, 4096, 65535)
#define LIMIT_SECTION_DEPTH BY_RAM(4, 32, 32) // .pushsection
#define LIMIT_MACRO_PARAMETERS 64
#define LIMIT_FORWARD_DEFINITIONS 64 // in a chain of symbols that each wait for a later one
#define LIMIT_EQV_USES 1024          // that one name leads to
#define LIMIT_MACRO_USES 100000      // that one line of source leads to
#define LIMIT_PASSES 20
#define LIMIT_PROGRAM_BYTES                                                                        \
    (64u << 20) // of code, and of data that is not zero, before a later label

// The assembler's own sizes, which trade RAM for speed. Users do not meet them.
#define ASM_MESSAGE_BYTES BY_RAM(104, 256, 256)
#define ASM_HELD_BYTES BY_RAM(512, 8192, 65536) // of messages, until a machine is chosen
#define ASM_FEED_BYTES BY_RAM(96, 1024, 16384)  // read at a time, onto the C stack
#define ASM_READ_BYTES BY_RAM(128, 2048, 32768) // read at a time, into the arena
#define ASM_FILL_BYTES BY_RAM(32, 256, 256)
#define ASM_LIST_PART_BYTES BY_RAM(192, LIMIT_LINE_BYTES, LIMIT_LINE_BYTES)
#define ASM_KEPT_INDENT_BYTES BY_RAM(0, 256, 256) // of a line in a macro
#define ASM_WORD_CACHE_SLOTS BY_RAM(64, 1024, 1024)
#define ASM_FIRST_NAME_SLOTS BY_RAM(8, 64, 256)
#define ASM_NAMES_FULL_EIGHTHS BY_RAM(7, 5, 4)
#define ASM_NAMES_GROWTH_HALVES BY_RAM(3, 4, 8)
#define ASM_SWEEP_SLACK_BYTES BY_RAM(64, 1024, 4096) // fix-ups grow by this much between sweeps,
#define ASM_SWEEP_DIVISOR BY_RAM(8, 2, 1)            // and by their size over this
#define ASM_LINES_SEARCHED BY_RAM(300, 3000, 3000)   // for a label's first definition
#define ASM_OPERATORS_PER_LEVEL BY_RAM(1, 2, 8)      // that may be pending in an expression
#define LONGEST_TEXT_GAP BY_RAM(128, 65536, 65536)   // that the flat text may span with zeros
#define PROGRAM_RUNS_PER_ANCHOR BY_RAM(1024, 64, 32)
#define SYMBOL_LENGTH_BITS BY_RAM(8, 17, 17)
#define SYMBOL_SCOPE_BITS BY_RAM(5, 13, 13)
#define SYMBOL_SECTION_BITS BY_RAM(7, 16, 16)
