// Every limit that users can meet. docs/limits.md has the same table.
#pragma once

// A board's board.mk sets BOARD_RAM_KIB; a limit is chosen by how much RAM there is.
#define BY_RAM(tiny, small, large)                                                                 \
    (BOARD_RAM_KIB < 128 ? (tiny) : BOARD_RAM_KIB < 32768 ? (small) : (large))

// Assembler
#define LIMIT_SOURCE_BYTES (32u << 20)
#define LIMIT_EXPANDED_BYTES BY_RAM(1u << 20, 4u << 20, 64u << 20) // text made by macros, .rept
#define LIMIT_LINE_BYTES BY_RAM(256, 4096, 131072)
#define LIMIT_MACRO_DEPTH BY_RAM(8, 32, 64)
#define LIMIT_INCLUDE_DEPTH BY_RAM(4, 16, 16)
#define LIMIT_EXPRESSION_DEPTH BY_RAM(8, 64, 64)
#define LIMIT_ERRORS 20

// Guests
#define LIMIT_OPEN_FILES BY_RAM(8, 32, 32)
#define LIMIT_PATH_BYTES BY_RAM(128, 512, 1024)
#define LIMIT_PROCESSES BY_RAM(1, 5, 16) // the prompt's own guest is one
#define LIMIT_ARGUMENTS BY_RAM(8, 64, 256)
#define LIMIT_ARGUMENT_BYTES BY_RAM(48, 1024, 8192)
#define LIMIT_ENTRY_BYTES BY_RAM(24, 256, 256)
#define LIMIT_BREAKPOINTS BY_RAM(4, 32, 64)

// Console and link
#define LIMIT_COMMAND_BYTES BY_RAM(160, 1024, 4096)
#define LIMIT_RECEIVE_BYTES BY_RAM(512, 8192, 131072) // a power of two
#define LIMIT_FRAME_PAYLOAD BY_RAM(160, 2048, 32768)
#define LIMIT_RECALL_BYTES BY_RAM(96, 1024, 8192) // the line editor's history
