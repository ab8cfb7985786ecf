// Part of kernel/limits.h.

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
#define LIMIT_LEAPS BY_RAM(1, 2, 8) // the newest checkpoints that are kept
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
