// Switches the user's terminal to single keys, restores it on exit, and catches Ctrl-C.
#include "tools/terminal.h"

#include "kernel/lib/bytes.h"
#include "tools/link/link.h"

#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

static struct termios original;
static volatile sig_atomic_t is_raw, interrupted, second_interrupt_kills;

bool terminal_is_interactive(int descriptor) {
    return isatty(STDIN_FILENO) && isatty(descriptor);
}

static void restore(void) {
    if (is_raw)
        tcsetattr(STDIN_FILENO, TCSANOW, &original);
}

static void restore_and_die(int number) {
    restore();
    signal(number, SIG_DFL);
    raise(number);
}

void terminal_make_raw(void) {
    static const int fatal[] = {SIGHUP, SIGQUIT, SIGTERM};
    if (is_raw || tcgetattr(STDIN_FILENO, &original))
        return;
    is_raw = true;
    atexit(restore);
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        signal(fatal[i], restore_and_die);
    struct termios raw = original;
    raw.c_iflag &= ~(ICRNL | INLCR | IXON);
    raw.c_lflag &= ~(ICANON | ECHO | IEXTEN);
    raw.c_cc[VSUSP] = _POSIX_VDISABLE;
    raw.c_cc[VMIN] = 1;
    raw.c_cc[VTIME] = 0;
    tcsetattr(STDIN_FILENO, TCSANOW, &raw);
}

static void forward_interrupt(int number) {
    if (interrupted && second_interrupt_kills)
        restore_and_die(number);
    interrupted = link_stop_wanted = true;
}

void terminal_forward_interrupts(bool once) {
    second_interrupt_kills = once;
    signal(SIGINT, forward_interrupt);
}

bool terminal_was_interrupted(void) {
    return interrupted;
}
