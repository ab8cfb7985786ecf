// Turns the console's bytes into keys.
#include "apps/ui/host/events.h"
#include "apps/ui/shell.h"
#include "kernel/console.h"
#include "kernel/cpu.h"
#include "kernel/lib/numbers.h"
#include "kernel/link.h"

#include <string.h>

enum { ESCAPE = 0x1b, SEQUENCE_US = 100000, ANSWER_US = 300000, KEY_POSITION = KEY_UNKNOWN + 1 };

static int16_t held_key = CONSOLE_NONE;
static int16_t held_byte = CONSOLE_NONE; // it ended an escape sequence without being part of it
static char sequence[14];                // the last one, as it came
static uint8_t sequence_size;
static bool after_return;

static int numbered_key(unsigned number) {
    switch (number) {
    case 1:
    case 7: return KEY_HOME;
    case 3: return KEY_DELETE;
    case 4:
    case 8: return KEY_END;
    case 5: return KEY_PAGE_UP;
    case 6: return KEY_PAGE_DOWN;
    case 200: return KEY_PASTE_BEGIN;
    case 201: return KEY_PASTE_END;
    default: return KEY_UNKNOWN;
    }
}

// The first or second number in the sequence, or 0.
static unsigned parameter(bool second) {
    const char *semicolon = strchr(sequence, ';');
    if (second && !semicolon)
        return 0;
    const char *digits = second ? semicolon + 1 : sequence + 2;
    uint64_t number;
    return number_from_digits(digits, strspn(digits, "0123456789"), 10, &number) ? (unsigned)number
                                                                                 : 0;
}

static int sequence_key(void) {
    switch (sequence[sequence_size - 1]) {
    case 'A': return KEY_UP;
    case 'B': return KEY_DOWN;
    case 'C': return KEY_RIGHT;
    case 'D': return KEY_LEFT;
    case 'H': return KEY_HOME;
    case 'F': return KEY_END;
    case 'R': return KEY_POSITION;
    case '~': return numbered_key(parameter(false));
    default: return KEY_UNKNOWN;
    }
}

// A byte, or a negative CONSOLE_ value. CR, LF and CRLF all give one '\n'.
static int next_byte(uint64_t deadline_us) {
    int byte = held_byte;
    held_byte = CONSOLE_NONE;
    if (byte != CONSOLE_NONE)
        return byte;
    byte = console_get(deadline_us);
    if (byte == '\n' && after_return) {
        after_return = false;
        byte = console_get(deadline_us);
    }
    if (byte != CONSOLE_NONE)
        after_return = byte == '\r';
    return byte == '\r' ? '\n' : byte;
}

// Adds the next byte to the sequence if it is in a range. Otherwise it starts the next key.
static bool take_between(int lowest, int highest) {
    int byte = next_byte(timer_now_us() + SEQUENCE_US);
    if (byte >= lowest && byte <= highest && sequence_size < sizeof sequence - 1) {
        sequence[sequence_size++] = (char)byte;
        sequence[sequence_size] = '\0';
        return true;
    }
    if (byte >= 0 || byte == CONSOLE_LOST)
        held_byte = (int16_t)byte;
    return false;
}

// ESC, then [ or O, then numbers with semicolons between them, then a letter.
static int read_sequence(void) {
    sequence[0] = ESCAPE;
    sequence_size = 1;
    if (!take_between('[', '[') && (held_byte != 'O' || !take_between('O', 'O')))
        return KEY_ESCAPE;
    while (take_between('0', '?'))
        continue;
    return held_byte >= 0 && take_between('@', '~') ? sequence_key() : KEY_UNKNOWN;
}

static int read_key(uint64_t deadline_us) {
    int byte;
    while ((byte = next_byte(deadline_us)) == CONSOLE_NONE && deadline_us != 0 && *link_aside())
        host_serve_aside();
    return byte == ESCAPE ? read_sequence() : byte;
}

// xterm adds 1 to a set of bits: 1 for Shift, 2 for Alt and 4 for Ctrl.
unsigned shell_key_modifiers(void) {
    return parameter(true) == 0 ? 0 : parameter(true) - 1;
}

const char *shell_key_bytes(size_t *size) {
    *size = sequence_size;
    return sequence;
}

int shell_key(uint64_t deadline_us) {
    int key = held_key;
    held_key = CONSOLE_NONE;
    return key != CONSOLE_NONE ? key : read_key(deadline_us);
}

int shell_peek_key(uint64_t deadline_us) {
    int key = shell_key(deadline_us);
    // The console repeats these two for as long as they hold.
    held_key = key == CONSOLE_INTERRUPTED || key == CONSOLE_END ? CONSOLE_NONE : key;
    return key;
}

bool shell_key_waiting(uint64_t deadline_us) {
    return shell_peek_key(deadline_us) != CONSOLE_NONE;
}

size_t shell_text(char *text, size_t room, bool echo) {
    return held_key == CONSOLE_NONE && held_byte == CONSOLE_NONE
               ? console_get_text(text, room, echo)
               : 0;
}

void shell_drop_key(void) {
    held_key = held_byte = CONSOLE_NONE;
}

void shell_terminal_size(unsigned *columns, unsigned *rows) {
    *columns = 80;
    *rows = 24;
    if (!console_is_terminal() || shell_key_waiting(0))
        return;
    fputs("\0337\033[999;999H\033[6n\0338", stdout); // the cursor stops in the far corner
    if (!shell_key_waiting(timer_now_us() + ANSWER_US) || held_key != KEY_POSITION)
        return;
    shell_drop_key();
    if (parameter(false) != 0 && parameter(true) != 0) {
        *rows = parameter(false);
        *columns = parameter(true);
    }
}
