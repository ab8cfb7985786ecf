// The timed log of a program's outputs, as docs/reference/devices.md describes it: reading it,
// comparing two, and writing one as a value change dump.
#pragma once

#include "tools/text.h"

#include <stdint.h>

typedef struct PinChange {
    uint64_t at_us;
    uint32_t value;
    uint32_t signal; // an index into PinLog.signals
} PinChange;

// Zeroed means empty.
typedef struct PinLog {
    Strings signals; // "pin 4", "leds"
    PinChange *changes;
    size_t count;
} PinLog;

// Returns 0, or the number of the first line that is not "TIME SIGNAL VALUE".
unsigned pin_log_parse(PinLog *log, const Text *text);
void pin_log_free(PinLog *log);

// A number of us (the default), ms or s.
bool parse_duration(const char *text, uint64_t *microseconds);

// False if they agree: each signal takes the same values in the same order, each within the
// tolerance. Otherwise adds a sentence about the earliest difference to `out`.
bool pin_logs_differ(const PinLog *expected, const PinLog *actual, uint64_t tolerance_us,
                     Text *out);

// IEEE 1364's format, for GTKWave and PulseView.
void format_vcd(Text *out, const PinLog *log);
