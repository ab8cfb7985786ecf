// Sends the prompt's and the guests' output to the terminal or the host, and reads from either.
#include "kernel/console.h"

#include "kernel/cpu.h"
#include "kernel/lib/bytes.h"
#include "kernel/limits.h"
#include "kernel/link.h"
#include "kernel/receive.h"
#include "kernel/transmit.h"

static void (*diversion)(char byte);
static bool host_terminal, line_open, overlay_shown;

// The shell's text, gathered into frames while a host is attached.
static char message[LIMIT_TEXT_FRAME_BYTES];
static uint16_t message_size;

void console_begin(void) {
    host_terminal = line_open = overlay_shown = false;
}

void console_set_host_terminal(bool terminal) {
    host_terminal = terminal;
}

bool console_is_terminal(void) {
    return !link_attached() || host_terminal;
}

void console_end_message(void) {
    link_stream(FRAME_MESSAGE, message, message_size);
    message_size = 0;
}

void console_flush(void) {
    if (message_size != 0)
        console_end_message();
    transmit_flush();
}

static void put_terminal(uint8_t byte) {
    if (byte == '\n')
        transmit_byte('\r');
    transmit_byte(byte);
}

void console_divert(void (*put)(char byte)) {
    diversion = put;
}

static void put_text(char byte) {
    if (!link_attached()) {
        put_terminal((uint8_t)byte);
        return;
    }
    message[message_size++] = byte;
    if (message_size == sizeof message)
        console_end_message();
}

static void erase_overlay(void) {
    overlay_shown = false;
    for (const char *next = "\033[J"; *next; next++)
        put_text(*next);
}

void console_put(char byte) {
    if (diversion) {
        diversion(byte);
        return;
    }
    if (overlay_shown)
        erase_overlay();
    line_open = byte != '\n';
    put_text(byte);
}

void console_fresh_line(void) {
    if (line_open)
        console_put('\n');
}

void console_overlay(void (*draw)(void)) {
    bool was_open = line_open;
    overlay_shown = false;
    draw();
    overlay_shown = true;
    line_open = was_open;
}

bool console_overlay_shown(void) {
    return overlay_shown;
}

void console_write_guest(int descriptor, const uint8_t *bytes, size_t size) {
    if (size == 0)
        return;
    if (overlay_shown)
        erase_overlay();
    line_open = bytes[size - 1] != '\n';
    if (link_attached()) {
        console_end_message();
        link_stream(descriptor == 2 ? FRAME_STDERR : FRAME_STDOUT, bytes, size);
        return;
    }
    for (size_t i = 0; i < size; i++)
        put_terminal(bytes[i]);
}

// On a UART both directions run at one speed: while a byte is printed, about one more arrives. So
// printing is safe as long as the receive ring has room for as many bytes.
bool console_can_print(size_t size) {
    return link_attached() || receive_port()->holds_sender ||
           receive_backlog() + size < LIMIT_RECEIVE_BYTES * 3 / 4;
}

bool console_interrupted(void) {
    link_poll();
    receive_look_for_break();
    return link_stopped();
}

bool console_clear_interrupt(void) {
    return link_clear_stop();
}

int console_read_piped(uint8_t *bytes, size_t size) {
    int count = link_input(bytes, size);
    return count < 0 ? CONSOLE_END : count == 0 ? CONSOLE_NONE : count;
}

static int take_byte(void) {
    uint8_t byte;
    const uint8_t *next;
    if (link_stopped())
        return CONSOLE_INTERRUPTED;
    if (link_attached()) {
        int result = console_read_piped(&byte, 1);
        return result < 0 ? result : byte;
    }
    if (receive_peek(&next) == 0)
        return CONSOLE_NONE;
    byte = *next;
    receive_skip(1);
    return byte == RECEIVE_LOSS ? CONSOLE_LOST : byte;
}

size_t console_get_text(char *text, size_t room, bool echo) {
    const uint8_t *next;
    size_t waiting = receive_peek(&next), count = 0;
    if (link_attached() || link_stopped() || diversion || overlay_shown)
        return 0;
    for (waiting = MIN_OF(waiting, room); count < waiting; count++) {
        uint8_t byte = next[count];
        if (byte < ' ' ? byte != '\t' || count + 1 == waiting : byte == 0x7f)
            break;
        text[count] = (char)byte;
    }
    if (echo)
        transmit_bytes(next, count);
    receive_skip(count);
    return count;
}

void console_wait(uint64_t deadline_us) {
    console_flush();
    if (!console_interrupted() && !*link_aside() && !(link_attached() && link_has_input()))
        receive_wait(0, deadline_us);
}

int console_get(uint64_t deadline_us) {
    int byte = take_byte();
    while (byte == CONSOLE_NONE) {
        link_poll();
        byte = take_byte();
        if (byte != CONSOLE_NONE || deadline_us == 0 || *link_aside() ||
            timer_now_us() >= deadline_us)
            break;
        console_wait(deadline_us);
    }
    return byte;
}

bool console_sleep(uint64_t deadline_us) {
    console_flush();
    while (!console_interrupted() && !*link_aside() && timer_now_us() < deadline_us)
        receive_wait(link_attached() ? 0 : SIZE_MAX, deadline_us);
    return !link_stopped();
}
