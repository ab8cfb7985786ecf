// Every limit that users can meet. docs/reference/limits.md has the same table.
#pragma once

// A board's board.mk sets BOARD_RAM_KIB; a limit is chosen by how much RAM there is.
#if BOARD_RAM_KIB < 128
#define BY_RAM(tiny, small, large) (tiny)
#elif BOARD_RAM_KIB < 32768
#define BY_RAM(tiny, small, large) (small)
#else
#define BY_RAM(tiny, small, large) (large)
#endif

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

// Guests
#define LIMIT_OPEN_FILES BY_RAM(8, 32, 32)
#define LIMIT_PATH_BYTES BY_RAM(128, 512, 1024)
#define LIMIT_PROCESSES BY_RAM(1, 5, 16)                  // the prompt's own guest is one
#define LIMIT_PROCESS_BYTES BY_RAM(0, 48 << 10, 16 << 20) // of each but the prompt's
#define LIMIT_ARGUMENTS BY_RAM(8, 64, 256)
#define LIMIT_ARGUMENT_BYTES BY_RAM(48, 1024, 8192)
#define LIMIT_ENTRY_BYTES BY_RAM(24, 256, 256)
#define LIMIT_EXTENTS BY_RAM(6, 12, 16)

// Debugger
#define LIMIT_BREAKPOINTS BY_RAM(4, 32, 64)
#define LIMIT_CONDITION_BYTES BY_RAM(20, 120, 248)
// Only a service takes more than four changes a step over any stretch of a run.
#define LIMIT_HISTORY_CHANGES BY_RAM(512, 16384, 4u << 20)
// A broken convention can make a loop endless, so `check all` does not go on for ever.
#define LIMIT_STEPS_AFTER_FINDING 5000000
#define LIMIT_BACKTRACE_CALLS BY_RAM(8, 256, 4096) // the innermost are kept; a power of two
#define LIMIT_VIEW_COLUMNS BY_RAM(80, 160, 240)
#define LIMIT_VIEW_ROWS BY_RAM(24, 60, 100)
// The debugger calls with less stack left than the assembler has.
#define LIMIT_DEBUGGER_EXPRESSION_DEPTH BY_RAM(3, 16, 64)
#define LIMIT_KEPT_INPUT_BYTES BY_RAM(256, 16u << 10, 16u << 20)

// Console and link
#define LIMIT_COMMAND_BYTES BY_RAM(160, 1024, 4096)
#define LIMIT_RECEIVE_BYTES BY_RAM(512, 8192, 131072) // a power of two
#define LIMIT_FRAME_PAYLOAD BY_RAM(160, 2048, 32768)
#define LIMIT_RECALL_BYTES BY_RAM(96, 1024, 8192) // the line editor's history

// Timing models
#define LIMIT_DIAGRAM_ROWS BY_RAM(8, 16, 32) // a power of two
#define LIMIT_CACHE_BYTES (1u << 24)
#define LIMIT_CACHE_LINE_BYTES 4096
#define LIMIT_CACHE_WAYS 1024
#define LIMIT_CACHE_PENALTY 1000
#define LIMIT_PREDICTOR_ENTRIES 32768
#define LIMIT_PREDICTOR_PENALTY 100

// Devices
#define LIMIT_BITMAP_SIDE 1024
#define LIMIT_BITMAP_LABEL_BYTES BY_RAM(15, 63, 255)
#define LIMIT_SCRIPT_LINE_BYTES 48 // less its comment

// Files
#define LIMIT_DISK_FILES BY_RAM(16, 128, 512)
#define LIMIT_DISK_OPEN_FILES BY_RAM(4, 12, 48)
#define LIMIT_OPEN_EXAMPLES BY_RAM(6, 16, 32)
#define LIMIT_ELF_NAME_BYTES BY_RAM(32, 128, 256) // a longer symbol is left out
#define LIMIT_ELF_SEGMENTS 12

// The host command, and each case that it grades
#define LIMIT_HOST_FILE_BYTES (64u << 20)
#define LIMIT_TEST_FILE_BYTES (8u << 20) // that a guest may write in one case
// The step limit is what ends an endless loop, because it gives the same verdict on any machine.
#define LIMIT_TEST_STEPS "10000000"
#define LIMIT_TEST_SECONDS "10"
#define LIMIT_TEST_SECONDS_ON_BOARD "60"
#define LIMIT_TEST_EXCESS_OUTPUT 8192     // bytes beyond twice those expected
#define LIMIT_TEST_UNCHECKED_OUTPUT 65536 // the same, if standard output is not compared
#define LIMIT_READS_PAST_END 10000
