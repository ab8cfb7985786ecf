// The words that set an input, as the commands and the input scripts both have them.
#include "apps/ui/panel/parts.h"
#include "apps/ui/shell.h"
#include "kernel/lib/numbers.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

static bool is_word(const char *word, const char *one, const char *other) {
    return word && (strcasecmp(word, one) == 0 || strcasecmp(word, other) == 0);
}

int hex_digit_of(int key) {
    return key <= UINT8_MAX && isxdigit(key) ? (int)strtol((char[]){(char)key, 0}, NULL, 16) : -1;
}

static bool parse_keypad(char *words, Signal *signal) {
    const char *word = shell_word(&words);
    int key = is_word(word, "none", "up")   ? KEYPAD_NONE
              : word && word[0] && !word[1] ? hex_digit_of((uint8_t)word[0])
                                            : -1;
    signal->value = (uint32_t)key;
    return key >= 0 && !*words;
}

// volts = digits ["." digits] "V" | digits "mV"
static bool parse_millivolts(const char *text, uint32_t *millivolts) {
    char *end;
    unsigned long whole = strtoul(text, &end, 10), thousandths = 0;
    if (!isdigit((uint8_t)*text) || whole > SUPPLY_MILLIVOLTS)
        return false;
    bool has_point = *end == '.';
    if (has_point)
        for (unsigned unit = 100; isdigit((uint8_t) * ++end); unit /= 10)
            thousandths += unit * (unsigned)(*end - '0');
    end += *end == ' ';
    bool in_millivolts = !has_point && strcasecmp(end, "mV") == 0;
    *millivolts = (uint32_t)(in_millivolts ? whole : 1000 * whole + thousandths);
    return (in_millivolts || strcasecmp(end, "V") == 0) && *millivolts <= SUPPLY_MILLIVOLTS;
}

static bool parse_index(const char *word, unsigned first, unsigned count, const char *const *names,
                        Signal *signal) {
    uint64_t number = UINT64_MAX;
    for (unsigned i = 0; word && names && i < count; i++)
        if (strcasecmp(word, names[i]) == 0)
            number = first + i;
    bool found =
        (number != UINT64_MAX || number_from_word(word, &number)) && number - first < count;
    signal->index = (uint8_t)(number - first);
    return found;
}

static bool parse_level(const char *word, const char *high, const char *low, Signal *signal) {
    signal->value = is_word(word, "1", high);
    return signal->value || is_word(word, "0", low);
}

static bool parse_pin(char *words, Signal *signal) {
    if (!parse_index(shell_word(&words), 0, PIN_COUNT, NULL, signal))
        return false;
    if (parse_level(words, "high", "low", signal))
        return true;
    signal->value = PIN_FREE;
    if (is_word(words, "free", "z"))
        return true;
    signal->kind = SIGNAL_VOLTAGE;
    return parse_millivolts(words, &signal->value);
}

// Before there is a program, and on a machine without buttons, they are numbered from 1 to 4.
static const char *parse_button(const Parts *parts, char *words, Signal *signal) {
    static const Parts usual = {.buttons = 4, .first_button = 1};
    parts = parts->buttons ? parts : &usual;
    if (parse_index(shell_word(&words), parts->first_button, parts->buttons, parts->button_names,
                    signal) &&
        parse_level(words, "down", "up", signal))
        return NULL;
    if (parts->button_names)
        return "the name of a button, as `devices` shows it, then down or up";
    return parts->first_button ? "a button from 1 to 4, then down or up"
                               : "a button from 0 to 3, then down or up";
}

const char *input_parse(const Parts *parts, SignalKind kind, char *words, Signal *signal) {
    *signal = (Signal){.kind = kind};
    switch (kind) {
    case SIGNAL_KEYPAD: return parse_keypad(words, signal) ? NULL : "a key from 0 to f, or none";
    case SIGNAL_BUTTON: return parse_button(parts, words, signal);
    case SIGNAL_SWITCH:
        return parse_index(shell_word(&words), 0, parts->switches ? parts->switches : 32, NULL,
                           signal) &&
                       parse_level(words, "on", "off", signal)
                   ? NULL
                   : "the number of a switch, from 0, then on or off";
    default:
        return parse_pin(words, signal)
                   ? NULL
                   : "a pin from 0 to 31, then 0, 1 or free, or a voltage up to 3.3V";
    }
}
