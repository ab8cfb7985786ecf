// Parses and compares logs of a program's outputs.
#include "tools/export/pin_log.h"

#include "apps/session/option_table.h"
#include "kernel/lib/numbers.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WORDS = 4, MOST_SIGNALS = 256 };

bool parse_duration(const char *text, uint64_t *microseconds) {
    static const double scales[] = {1, 1e3, 1e6};
    char *unit;
    double number = strtod(text, &unit);
    unit += strspn(unit, " ");
    int scale = *unit ? option_choice("us|ms|s", unit) : 0;
    if (!isdigit((uint8_t)*text) || scale < 0 || number * scales[scale] > 1e18)
        return false;
    *microseconds = (uint64_t)(number * scales[scale] + 0.5);
    return true;
}

static size_t find_signal(const PinLog *log, const char *name) {
    size_t index = 0;
    while (index < log->signals.count && strcasecmp(log->signals.items[index], name) != 0)
        index++;
    return index;
}

// line = [time name [number] value] ["#" comment]
static bool parse_line(PinLog *log, char *line) {
    char *words[MOST_WORDS + 1], *rest, name[32];
    size_t count = 0;
    line[strcspn(line, "#")] = '\0';
    while (count <= MOST_WORDS && (words[count] = strtok_r(count ? NULL : line, " \t", &rest)))
        count++;
    if (count == 0)
        return true;
    uint64_t at_us, value, number = 0;
    bool numbered = count == MOST_WORDS;
    if (count < 3 || count > MOST_WORDS || !parse_duration(words[0], &at_us) ||
        numbered != !strcasecmp(words[1], "pin") ||
        (numbered && !number_from_word(words[2], &number)) ||
        !number_from_word(words[count - 1], &value) || value > UINT32_MAX)
        return false;
    snprintf(name, sizeof name, numbered ? "%s %" PRIu64 : "%s", words[1], number);
    size_t signal = find_signal(log, name);
    if (signal == log->signals.count)
        strings_add(&log->signals, "%s", name);
    *ARRAY_ADD(log->changes, log->count) = (PinChange){at_us, value, signal};
    return signal < MOST_SIGNALS;
}

unsigned pin_log_parse(PinLog *log, const Text *text) {
    char *copy = string_of("%s", text_string(text)), *rest = copy;
    unsigned number = 0;
    bool sound = true;
    for (char *line; sound && (line = next_line(&rest)); number++)
        sound = parse_line(log, line);
    free(copy);
    return sound ? 0 : number;
}

void pin_log_free(PinLog *log) {
    strings_free(&log->signals);
    free(log->changes);
}

// The signal's next change from *index on, or NULL.
static const PinChange *next_change(const PinLog *log, size_t signal, size_t *index) {
    while (*index < log->count)
        if (log->changes[(*index)++].signal == signal)
            return &log->changes[*index - 1];
    return NULL;
}

// Either change may be NULL, where its log has no more for that signal.
typedef struct Mismatch {
    const char *name;
    const PinChange *expected, *actual;
    uint64_t at_us;
} Mismatch;

static bool agree(const PinChange *a, const PinChange *b, uint64_t tolerance_us) {
    return a && b && a->value == b->value && a->at_us <= b->at_us + tolerance_us &&
           b->at_us <= a->at_us + tolerance_us;
}

static void compare_signal(const PinLog *expected, const PinLog *actual, const char *name,
                           uint64_t tolerance_us, Mismatch *earliest) {
    size_t wanted = find_signal(expected, name), got = find_signal(actual, name), i = 0, j = 0;
    const PinChange *a, *b;
    do {
        a = next_change(expected, wanted, &i);
        b = next_change(actual, got, &j);
    } while (agree(a, b, tolerance_us));
    const PinChange *first = !a || (b && b->at_us < a->at_us) ? b : a;
    if (first && first->at_us < earliest->at_us)
        *earliest = (Mismatch){name, a, b, first->at_us};
}

static void describe(Text *out, const PinChange *change) {
    if (change)
        text_print(out, change->value > 1 ? "0x%x at %" PRIu64 " us" : "%u at %" PRIu64 " us",
                   change->value, change->at_us);
    else
        text_print(out, "no further change");
}

bool pin_logs_differ(const PinLog *expected, const PinLog *actual, uint64_t tolerance_us,
                     Text *out) {
    Mismatch earliest = {.at_us = UINT64_MAX};
    for (size_t i = 0; i < expected->signals.count; i++)
        compare_signal(expected, actual, expected->signals.items[i], tolerance_us, &earliest);
    for (size_t i = 0; i < actual->signals.count; i++)
        compare_signal(expected, actual, actual->signals.items[i], tolerance_us, &earliest);
    if (!earliest.name)
        return false;
    text_print(out, "%s has ", earliest.name);
    describe(out, earliest.actual);
    text_print(out, ", expected ");
    describe(out, earliest.expected);
    if (earliest.expected)
        text_print(out, " +- %" PRIu64, tolerance_us);
    return true;
}
