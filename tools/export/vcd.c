// Writes a log of outputs as a value change dump. Every signal is split into one-bit wires, because
// PulseView reads no others: "pin 4" is pin4, and bit 3 of "leds" is leds_3.
#include "tools/export/pin_log.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// A wire's identifier is "w" and a number.
static unsigned wire_of(size_t signal, unsigned bit) {
    return 32 * signal + bit;
}

static void declare(Text *out, const char *name, size_t signal, uint32_t used_bits) {
    if (string_starts_with(name, "pin ")) {
        text_print(out, "$var wire 1 w%u pin%s $end\n", wire_of(signal, 0), name + 4);
        return;
    }
    for (unsigned bit = 0; bit < 32; bit++)
        if (used_bits >> bit & 1)
            text_print(out, "$var wire 1 w%u %s_%u $end\n", wire_of(signal, bit), name, bit);
}

static void set_wires(Text *out, size_t signal, uint32_t which, uint32_t value) {
    for (unsigned bit = 0; bit < 32 && which >> bit; bit++)
        if (which >> bit & 1)
            text_print(out, "%uw%u\n", value >> bit & 1, wire_of(signal, bit));
}

static void add_header(Text *out, const PinLog *log) {
    uint32_t *used = allocated(calloc(log->signals.count + 1, sizeof *used));
    for (const PinChange *change = log->changes; change < log->changes + log->count; change++)
        used[change->signal] |= change->value | 1;
    text_print(out, "$version rvbox " VERSION " $end\n$timescale 1 us $end\n");
    text_print(out, "$scope module rvbox $end\n");
    for (size_t i = 0; i < log->signals.count; i++)
        declare(out, log->signals.items[i], i, used[i]);
    text_print(out, "$upscope $end\n$enddefinitions $end\n#0\n$dumpvars\n");
    for (size_t i = 0; i < log->signals.count; i++)
        set_wires(out, i, used[i], 0);
    text_print(out, "$end\n");
    free(used);
}

void format_vcd(Text *out, const PinLog *log) {
    uint32_t *levels = allocated(calloc(log->signals.count + 1, sizeof *levels));
    uint64_t now = 0, run_began = 0, last = 0;
    add_header(out, log);
    for (const PinChange *change = log->changes; change < log->changes + log->count; change++) {
        if (change->at_us < last) // the program was run again, and a dump's time cannot go back
            run_began = now + 1;
        last = change->at_us;
        if (run_began + last > now)
            text_print(out, "#%" PRIu64 "\n", now = run_began + last);
        set_wires(out, change->signal, levels[change->signal] ^ change->value, change->value);
        levels[change->signal] = change->value;
    }
    text_print(out, "#%" PRIu64 "\n", now + 1); // so that the last edge is drawn
    free(levels);
}
