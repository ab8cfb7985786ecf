// The Session's settings: what `option`, `speed` and `args` change.
#pragma once

#include "apps/asm/asm.h"
#include "apps/machines/services/services.h"
#include "apps/session/option_table.h"
#include "kernel/limits.h"

typedef struct Options {
    AsmOptions assembler;
    uint64_t max_steps; // 0 for no limit, as are the next two
    uint32_t timeout_ms;
    uint32_t max_output;
    uint64_t calendar_offset_ms; // from the machine timer to the time since 1970
    uint32_t speed_hz;
    uint8_t engine, convention; // Engine, Convention
    bool smc, stop_at_ebreak, count, quiet;
    bool times_waiting_only; // the timeout counts only the time in which no process could run
    bool machine_is_named;
    uint16_t argument_count, argument_size;
    char arguments[LIMIT_ARGUMENT_BYTES]; // each with its NUL
    char entry[LIMIT_ENTRY_BYTES];
    char defines[LIMIT_DEFINE_BYTES]; // as AsmOptions.defines
} Options;

void options_reset(void);

// Sets an option from a word as the user gave it, which may be empty. Returns 0, or an ExitStatus
// after a diagnostic.
int options_set(OptionId id, const char *word);

// Adds one to the program's arguments. Returns as options_set.
int options_add_argument(const char *word);

// Names the limits on arguments in a diagnostic, and returns the status.
int options_refuse_arguments(void);

// Gives a guest the settings that it carries itself.
void options_apply(Guest *guest);
