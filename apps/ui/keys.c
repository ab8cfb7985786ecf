// Turns the console's bytes into keys.
#include "apps/ui/shell.h"

#include "kernel/console.h"
#include "kernel/cpu.h"

enum { ESCAPE = 0x1b, SEQUENCE_US = 100000, ANSWER_US = 300000, KEY_POSITION = KEY_UNKNOWN + 1 };

static int16_t held_key = CONSOLE_NONE;
static uint16_t parameters[2]; // of the last escape sequence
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

static int sequence_key(int last) {
    switch (last) {
    case 'A': return KEY_UP;
    case 'B': return KEY_DOWN;
    case 'C': return KEY_RIGHT;
    case 'D': return KEY_LEFT;
    case 'H': return KEY_HOME;
    case 'F': return KEY_END;
    case 'R': return KEY_POSITION;
    case '~': return numbered_key(parameters[0]);
    default: return last < CONSOLE_NONE ? last : KEY_UNKNOWN;
    }
}

static int next_in_sequence(void) {
    return console_get(timer_now_us() + SEQUENCE_US);
}

// ESC, then [ or O, then numbers with semicolons between them, then a letter.
static int read_sequence(void) {
    int byte = next_in_sequence();
    if (byte != '[' && byte != 'O')
        return byte < CONSOLE_NONE ? byte : KEY_ESCAPE;
    parameters[0] = parameters[1] = 0;
    for (size_t index = 0; (byte = next_in_sequence()) >= '0' && byte <= '?';) {
        if (byte == ';')
            index = 1;
        else
            parameters[index] = (uint16_t)(parameters[index] * 10 + byte - '0');
    }
    return sequence_key(byte);
}

static int read_key(uint64_t deadline_us) {
    int byte = console_get(deadline_us);
    if (byte == '\n' && after_return) {
        after_return = false;
        byte = console_get(deadline_us);
    }
    if (byte != CONSOLE_NONE)
        after_return = byte == '\r';
    return byte == '\r' ? '\n' : byte == ESCAPE ? read_sequence() : byte;
}

int shell_key(uint64_t deadline_us) {
    int key = held_key;
    held_key = CONSOLE_NONE;
    return key != CONSOLE_NONE ? key : read_key(deadline_us);
}

bool shell_key_waiting(uint64_t deadline_us) {
    int key = shell_key(deadline_us);
    // The console repeats these two for as long as they hold.
    held_key = key == CONSOLE_INTERRUPTED || key == CONSOLE_END ? CONSOLE_NONE : key;
    return key != CONSOLE_NONE;
}

size_t shell_text(char *text, size_t room, bool echo) {
    return held_key == CONSOLE_NONE ? console_get_text(text, room, echo) : 0;
}

void shell_drop_key(void) {
    held_key = CONSOLE_NONE;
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
    if (parameters[0] != 0 && parameters[1] != 0) {
        *rows = parameters[0];
        *columns = parameters[1];
    }
}
