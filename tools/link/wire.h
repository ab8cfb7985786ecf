// The bytes' way to a board: an emulator that we start, or a serial port.
#pragma once

#include "tools/text.h"

#include <stdint.h>
#include <sys/types.h>

typedef struct Target {
    const char *board;
    const char *port; // NULL starts the board's emulator
    const char *disk;
    bool count;
} Target;

typedef struct Wire {
    int from_board, to_board; // neither blocks
    uint32_t window;          // payload bytes that can wait for us without being dropped
    pid_t emulator;
    struct sp_port *port; // NULL for a pseudo-terminal too
} Wire;

// Keeps every other rvbox off the target's disk image, if it has one. False after saying why.
bool wire_lock_disk(const Target *target);

// How long the board has been at work. For an emulator this is its CPU time, which stands still
// while other processes have the cores.
int64_t wire_clock_ms(const Wire *wire);

// False after saying why. An emulator dies with the thread that started it, however that ends.
bool wire_open(Wire *wire, const Target *target);
void wire_close(Wire *wire);
