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
