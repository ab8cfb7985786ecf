// The console: a terminal on one of the board's ports, or the host command through the link.
// The shell's own text goes through stdout (printf), with \n line ends.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CONSOLE_FOREVER UINT64_MAX

enum {
    CONSOLE_NONE = -1,
    CONSOLE_END = -2,
    CONSOLE_INTERRUPTED = -3,
    CONSOLE_LOST = -4, // bytes are missing here
};

// Called by the trap handler, with interrupts off, after any device interrupt.
void console_interrupt(void);

// The next input byte, waiting until timer_now_us reaches `deadline_us` (0 only looks) or the host
// sends an aside. Flushes stdout before it waits.
int console_get(uint64_t deadline_us);

// Takes the ordinary characters that a terminal has already sent, up to the first control character
// or last tab, and echoes them if asked. Pastes are read this way, a line at a time.
size_t console_get_text(char *text, size_t room, bool echo);

// Whether Ctrl-C has come since the current command began. Long commands ask it often, because it
// also keeps the link alive.
bool console_interrupted(void);

// Sleeps until the deadline, or until the host sends an aside. False if Ctrl-C cut it short.
bool console_sleep(uint64_t deadline_us);

// A guest's output to its descriptor 1 or 2.
void console_write_guest(int descriptor, const uint8_t *bytes, size_t size);

// Whether a person's terminal is at the other end, so that echo and ANSI sequences make sense.
bool console_is_terminal(void);

// Takes up to `size` bytes that have arrived from the host, without waiting. Gives a count, or as
// console_get.
int console_read_piped(uint8_t *bytes, size_t size);

// Sleeps until there is input, Ctrl-C comes or the deadline passes; it may also return early.
void console_wait(uint64_t deadline_us);

// Forgets Ctrl-C. Returns whether it threw away input that had not been read.
bool console_clear_interrupt(void);

// Whether printing that many bytes now cannot make the board miss input.
bool console_can_print(size_t size);

// What stdout does with a byte. While diverted, the function gets it instead.
void console_put(char byte);
void console_divert(void (*put)(char byte));
void console_flush(void);

// Ends the line that a guest left open, so that a message starts on its own.
void console_fresh_line(void);

// Calls `draw`, which prints below the cursor and puts the cursor back. The next output erases it.
void console_overlay(void (*draw)(void));
bool console_overlay_shown(void);

// Forgets the state of the screen, when a host attaches.
void console_begin(void);

// Whether the host's standard input is a terminal.
void console_set_host_terminal(bool terminal);

// Frames the text so far, so that it reaches the host before another kind of frame.
void console_end_message(void);
