// The `clock` command.
#include "apps/session/session.h"
#include "apps/ui/panel/parts.h"
#include "apps/ui/shell.h"

#include <stdio.h>

static bool by_steps;

static int command_clock(char *arguments) {
    static const char *const names[] = {"real", "steps", NULL};
    if (*arguments == '\0') {
        printf("clock %s\n", names[by_steps]);
        return 0;
    }
    int choice = shell_choice(arguments, names);
    if (choice < 0)
        return STATUS_FAILED;
    by_steps = choice;
    Guest *guest = session_current_guest();
    if (guest && guest->instructions == 0)
        guest->csr.clock.by_steps = by_steps;
    else if (guest && guest->csr.clock.by_steps != by_steps && !guest_has_ended(guest))
        puts("the program keeps its clock until it starts again");
    return 0;
}

static void use_real_clock(void) {
    by_steps = false;
}

bool clock_choose(Guest *guest) {
    guest->csr.clock.by_steps = by_steps;
    return true;
}

// Otherwise every step after a breakpoint would begin with a timer interrupt.
static int pause_clock(Guest *guest) {
    guest->csr.clock.running = false;
    return 0;
}

SHELL_COMMAND(clock) = {
    "clock",       "[real|steps]", "take time from the board, or from the instruction count",
    command_clock, GROUP_DEVICES,  false};

const Tool tool_clock = {.defaults = use_real_clock, .start = clock_choose, .stopped = pause_clock};
