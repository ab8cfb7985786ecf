// Every limit, and every size that follows the board's RAM. docs/reference/limits.md has those that
// users can meet.
#pragma once

// A board's facts.h sets BOARD_RAM_KIB; a limit is chosen by how much RAM there is.
#if BOARD_RAM_KIB < 128
#define BY_RAM(tiny, small, large) (tiny)
#elif BOARD_RAM_KIB < 32768
#define BY_RAM(tiny, small, large) (small)
#else
#define BY_RAM(tiny, small, large) (large)
#endif

// The smallest board has under 1 KiB of stack for all the callers of a running guest, and little
// more for those of the assembler. What they do before and after is marked with this, to keep its
// variables out of their frames.
#define OUT_OF_LINE __attribute__((noinline))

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

// Loaders
#define LIMIT_ELF_NAME_BYTES BY_RAM(32, 128, 256) // a longer symbol is left out
#define LIMIT_ELF_SEGMENTS 12
#define LIMIT_ELF_WINDOW_BYTES BY_RAM(128, 2048, 32768) // read from the file at a time
#define LIMIT_KMD_ROW_BYTES BY_RAM(128, 512, 512)       // source text beyond this is not kept
#define LIMIT_C_LINES BY_RAM(0, 8192, 4194304)          // rows of the C line table

// Engines
#define LIMIT_EXTENTS BY_RAM(8, 16, 24) // separate pieces of guest memory; one a region at least

// How guest memory grows: in granules, and by a new extent when a touch is further than the gap
// from all the others. An extent also takes up to one part in SLACK_SHARE of the free RAM ahead of
// need: LOADING_SLACK bytes at most while the program is loaded, and after a long run
// LONG_RUN_SLACK bytes at least.
#define LIMIT_MEMORY_GRANULE BY_RAM(32, 256, 1024)
#define LIMIT_MEMORY_GAP BY_RAM(128, 4096, 262144)
#define LIMIT_MEMORY_SLACK_SHARE BY_RAM(8, 4, 8)
#define LIMIT_LOADING_SLACK BY_RAM(32, 1u << 30, 1u << 30)
#define LIMIT_LONG_RUN_SLACK BY_RAM(0, 1024, 65536)
// Not a power of two, so that regions do not start on the same mark.
#define LIMIT_CODE_MARK_BYTES BY_RAM(48, 1536, 6144)

#define LIMIT_GUEST_PMP_ENTRIES BY_RAM(8, 16, 16) // a multiple of four

// The engines' caches. Each leaves one part in CACHE_SHARE_LEFT of the free RAM to others.
#define LIMIT_CACHE_SHARE_LEFT BY_RAM(4, 3, 2)
#define LIMIT_POLLED_REGISTERS BY_RAM(1, 4, 4)
#define LIMIT_RECENT_DECODES BY_RAM(1, 8, 32)
#define LIMIT_OBSERVED_INSTRUCTIONS BY_RAM(32, 1024, 32768)
#define LIMIT_BLOCK_INSTRUCTIONS BY_RAM(16, 32, 32)
#define LIMIT_BLOCK_CACHE_BYTES BY_RAM(4 << 10, 160 << 10, 32 << 20)
#define LIMIT_BLOCK_CACHE_SLACK BY_RAM(0, 2 << 10, 16 << 10) // beyond what the text needs
#define LIMIT_OVERLAPPING_STEPS BY_RAM(1000, 1000, 6000)     // see FRUGAL_FROM
#define LIMIT_TRACE_CACHE_BYTES BY_RAM(24 << 10, 128 << 10, 32 << 20)

// How many instructions may run before a guest notices that its time slice is over.
#define LIMIT_FUEL BY_RAM(8192, 16384, 131072)

// Under `clock steps`: device events that may pass in one wfi before it counts as endless.
#define LIMIT_EVENTS_IN_A_WAIT 2000000

// Devices
#define LIMIT_BITMAP_SIDE 1024
#define LIMIT_BITMAP_LABEL_BYTES BY_RAM(15, 63, 255)
#define LIMIT_SCRIPT_LINE_BYTES 48           // less its comment
#define LIMIT_DEVICE_NOTES BY_RAM(4, 32, 64) // different ones, in one run

// Sizes of buffers, which users do not meet
#define LIMIT_LOGGED_SIGNALS BY_RAM(6, 64, 1024)
#define LIMIT_PIXELS_AT_ONCE BY_RAM(16, 64, 256)
#define LIMIT_SCRIPT_READ_BYTES BY_RAM(64, 512, 4096)
#define LIMIT_LOG_WRITE_BYTES BY_RAM(128, 512, 8192)
#define LIMIT_PANEL_ROWS BY_RAM(22, 64, 128)
#define LIMIT_NOTE_BYTES BY_RAM(160, 256, 256)
#define LIMIT_OUTPUT_BLOCK_BYTES BY_RAM(0, 512, 16384)
#define LIMIT_INPUT_BLOCK_BYTES BY_RAM(32, 512, 32768)
#define LIMIT_FILE_BLOCK_BYTES BY_RAM(32, 512, 16384)
#define LIMIT_RECENT_REGISTERS BY_RAM(1, 8, 8)

// Guests
#define LIMIT_OPEN_FILES BY_RAM(8, 32, 32)
#define LIMIT_PATH_BYTES BY_RAM(128, 512, 1024)
#define LIMIT_PROCESSES BY_RAM(1, 5, 16)                  // the prompt's own guest is one
#define LIMIT_PROCESS_BYTES BY_RAM(0, 48 << 10, 16 << 20) // of each but the prompt's
#define LIMIT_ARGUMENTS BY_RAM(8, 64, 256)
#define LIMIT_ARGUMENT_BYTES BY_RAM(48, 1024, 8192)
#define LIMIT_ENTRY_BYTES BY_RAM(24, 256, 256)
#define LIMIT_DEFINE_BYTES BY_RAM(24, 256, 4096) // of all `option define`s

// Prompt
#define LIMIT_COMMAND_BYTES BY_RAM(160, 1024, 16384)
#define LIMIT_RECALL_BYTES BY_RAM(96, 1024, 8192) // the line editor's history
#define LIMIT_UNDO_BYTES                                                                           \
    BY_RAM(2560, 16u << 10, 4u << 20)               // the last step is kept whatever its size
#define LIMIT_SAVED_NAME_BYTES BY_RAM(24, 128, 256) // a longer name has to be given each time

// Sizes of buffers, which users do not meet
#define LIMIT_MESSAGE_BYTES BY_RAM(200, 768, 1280) // an error's sentence, with a path in it
#define LIMIT_PROCESS_NAME_BYTES BY_RAM(2, 32, 32)
#define LIMIT_TYPED_LINE_BYTES BY_RAM(40, 256, 1024)    // a guest gets a longer one in pieces
#define LIMIT_TEXT_FRAME_BYTES BY_RAM(40, 512, 8192)    // the prompt's text in one frame
#define LIMIT_INPUT_FRAME_BYTES BY_RAM(48, 1024, 32768) // the host's input, read ahead
#define LIMIT_ASIDE_BYTES BY_RAM(32, 128, 128)
#define LIMIT_COPY_CHUNK_BYTES BY_RAM(128, 1024, 4096)
#define LIMIT_SCREEN_CHUNK_CELLS BY_RAM(8, 1, 1) // of a screen's row, that share one hash
#define LIMIT_EDITOR_ERRORS BY_RAM(3, 20, 20)    // that the editor marks
#define LIMIT_EDITOR_MESSAGE_BYTES BY_RAM(72, 160, 240)
#define LIMIT_EDITOR_TYPED_BYTES BY_RAM(32, 256, 4096) // of a paste, inserted at once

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
#define LIMIT_LINE_CACHE BY_RAM(4, 256, 4096) // addresses known to start a line, or not to
#define LIMIT_CHECKPOINT_BYTES BY_RAM(0, 64u << 10, 32u << 20)
#define LIMIT_JOURNAL_BYTES BY_RAM(0, 8u << 10, 2u << 20) // of inputs, after each checkpoint
#define LIMIT_LEAPS BY_RAM(1, 2, 8)                       // the newest checkpoints that are kept
// Going back into a leap records so many of its last instructions at a time.
#define LIMIT_RECORDED_OF_LEAP (LIMIT_HISTORY_CHANGES / 8)
#define LIMIT_PLACE_TEXT_BYTES BY_RAM(48, 80, 80) // an address with its label
#define LIMIT_VIEW_OUTPUT_BYTES BY_RAM(128, 4096, 16384)
#define LIMIT_FINDINGS_REMEMBERED BY_RAM(4, 32, 32) // so that each is reported once

// Timing models
#define LIMIT_DIAGRAM_COLUMNS BY_RAM(100, 160, 240)
// Distinct reasons for stalls that the listing holds, in a program of so many instructions.
#define LIMIT_STALL_REASONS(count) BY_RAM((count) / 2 + 8, (count) + 64, 2 * (count) + 1024)
#define LIMIT_DIAGRAM_ROWS BY_RAM(8, 16, 32) // a power of two
#define LIMIT_CACHE_BYTES (1u << 24)
#define LIMIT_CACHE_LINE_BYTES 4096
#define LIMIT_CACHE_WAYS 1024
#define LIMIT_CACHE_PENALTY 1000
#define LIMIT_PREDICTOR_ENTRIES 32768
#define LIMIT_PREDICTOR_PENALTY 100

// Console and link
#define LIMIT_RECEIVE_BYTES BY_RAM(512, 8192, 131072) // a power of two
#define LIMIT_FRAME_PAYLOAD BY_RAM(160, 2048, 32768)
#define LIMIT_TRANSMIT_BYTES BY_RAM(16, 256, 32768) // gathered for one write to a port

// Files
#define LIMIT_DISK_FILES BY_RAM(16, 128, 512)
#define LIMIT_DISK_OPEN_FILES BY_RAM(4, 12, 48)
#define LIMIT_OPEN_EXAMPLES BY_RAM(6, 16, 32)
#define LIMIT_DISK_RECORD_BYTES BY_RAM(256, 1024, 16384) // of a file, in one record of the log
#define LIMIT_FLASH_WRITE_BYTES BY_RAM(64, 256, 4096)    // in one operation

// The host command, and each case that it grades
#define LIMIT_HOST_FILE_BYTES (64u << 20)
#define LIMIT_TEST_FILE_BYTES (8u << 20) // that a guest may write in one case
// The step limit is what ends an endless loop, because it gives the same verdict on any machine.
#define LIMIT_TEST_STEPS "10000000"
#define LIMIT_TEST_SECONDS "10"
#define LIMIT_TEST_SECONDS_ON_BOARD "60"
#define LIMIT_TEST_EXCESS_OUTPUT 8192     // bytes beyond twice those expected
#define LIMIT_TEST_UNCHECKED_OUTPUT 65536 // the same, if standard output is not compared
#define LIMIT_TEST_STRAY_FILES 12         // in a folder that is tried without some of them
#define LIMIT_READS_PAST_END 10000

// Sizes of the board's buffers for the host, which users do not meet
#define LIMIT_JSON_FRAME_BYTES BY_RAM(32, 256, 8192)
#define LIMIT_PEEK_CHUNK_BYTES BY_RAM(64, 256, 512)
#define LIMIT_DIAGNOSTIC_PLACE_BYTES BY_RAM(96, 600, 1200) // its line, column, file and severity
#define LIMIT_VALUE_BYTES BY_RAM(64, 256, 256)
