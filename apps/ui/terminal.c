// Line editing and echo for a guest that reads from a terminal.
#include "apps/ui/terminal.h"

#include "apps/ui/shell.h"
#include "kernel/console.h"
#include "kernel/lib/bytes.h"
#include "kernel/lib/utf8.h"
#include "kernel/limits.h"
#include "kernel/link.h"

#include <string.h>

enum { END_OF_INPUT = 0x04, RUBOUT = 0x7f };

static void (*capture_output)(const uint8_t *bytes, size_t size);
static uint8_t line[LIMIT_TYPED_LINE_BYTES]; // a longer one is handed over in pieces
static uint16_t line_length;
static uint8_t escape_left; // bytes of the last key that have not been handed over
static bool line_complete;
static bool line_begun; // a guest has had part of a line, and not its end

void shell_capture_output(void (*capture)(const uint8_t *bytes, size_t size)) {
    capture_output = capture;
}

void terminal_write(int descriptor, const uint8_t *bytes, size_t size) {
    if (capture_output)
        capture_output(bytes, size);
    else
        console_write_guest(descriptor, bytes, size);
}

// A new guest does not get what was typed for the last one.
static bool forget_line(Guest *guest) {
    (void)guest;
    line_length = escape_left = 0;
    line_complete = false;
    return true;
}

const Tool tool_terminal = {.start = forget_line};

bool terminal_take_begun_line(void) {
    bool was_begun = line_begun;
    line_begun = false;
    return was_begun;
}

static bool is_plain_pipe(void) {
    return !console_is_terminal() && !session.at_prompt;
}

bool terminal_has_input(void) {
    if (!is_plain_pipe())
        return line_complete || escape_left != 0 || shell_key_waiting(0);
    link_want_input();
    return link_has_input();
}

static void echo(const void *bytes, size_t size) {
    if (console_is_terminal())
        terminal_write(1, bytes, size);
}

// The next byte, or a negative CONSOLE_ value. At a terminal, keys such as the arrows are skipped.
// From a pipe they are data, and their bytes are given one by one.
static int next_byte(void) {
    size_t size;
    while (escape_left == 0) {
        int key = shell_key(0);
        session.foreground.lost_input |= key == CONSOLE_LOST;
        if (key >= 0)
            line_begun = key != '\n' && key != END_OF_INPUT;
        if (key <= UINT8_MAX)
            return key == END_OF_INPUT ? CONSOLE_END : key;
        shell_key_bytes(&size);
        if (key == KEY_ESCAPE || !console_is_terminal())
            escape_left = (uint8_t)size;
    }
    const char *bytes = shell_key_bytes(&size);
    return bytes[size - escape_left--];
}

static void rub_out(void) {
    if (line_length != 0)
        echo("\b \b", 3);
    while (line_length != 0 && utf8_continues(line[--line_length]))
        continue;
}

static void edit_line(void) {
    for (int key; !line_complete;) {
        if ((key = next_byte()) < 0) {
            line_complete = key == CONSOLE_END;
            return;
        }
        if (console_is_terminal() && (key == RUBOUT || key == '\b')) {
            rub_out();
            continue;
        }
        line[line_length] = (uint8_t)key;
        echo(&line[line_length++], 1);
        line_complete = key == '\n' || line_length == sizeof line;
    }
}

static int32_t read_line(uint8_t *bytes, size_t size) {
    edit_line();
    if (!line_complete)
        return PORT_WAIT;
    size = MIN_OF(size, line_length);
    memcpy(bytes, line, size);
    line_length -= size;
    memmove(line, line + size, line_length);
    line_complete = line_length != 0;
    return (int32_t)size;
}

static int32_t read_key(uint8_t *byte, InputMode mode) {
    int key = next_byte();
    if (key < 0)
        return key == CONSOLE_END                            ? 0
               : mode == INPUT_POLL && console_is_terminal() ? PORT_NO_KEY
                                                             : PORT_WAIT;
    *byte = (uint8_t)key;
    if (mode == INPUT_KEY)
        echo(byte, 1);
    return 1;
}

int32_t terminal_read(uint8_t *bytes, size_t size, InputMode mode) {
    if (size == 0)
        return 0;
    if (is_plain_pipe()) {
        int count = console_read_piped(bytes, size);
        return count == CONSOLE_END ? 0 : count < 0 ? PORT_WAIT : count;
    }
    return mode == INPUT_LINE || line_complete ? read_line(bytes, size) : read_key(bytes, mode);
}
