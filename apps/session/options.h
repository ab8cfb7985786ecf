// The settings that `option`, `dialect`, `speed` and `args` change.
#pragma once

#include "apps/asm/asm.h"
#include "apps/machines/services/services.h"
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
    uint16_t argument_count, argument_size;
    char arguments[LIMIT_ARGUMENT_BYTES]; // each with its NUL
    char entry[LIMIT_ENTRY_BYTES];
} Options;

extern Options options;

void options_reset(void);

// Gives a guest the settings that it carries itself.
void options_apply(Guest *guest);
