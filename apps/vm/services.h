// The services behind ecall.
#pragma once

#include "kernel/arena.h"

struct Guest;

// Where the service number and its arguments are. By default, a7 = 0 selects Venus's convention.
typedef enum { CONVENTION_AUTO, CONVENTION_RARS, CONVENTION_VENUS, CONVENTION_RIPES } Convention;

// What history must copy to undo a service. Plain data.
typedef struct ServiceState {
    uint32_t heap_break;
    uint32_t input_position; // the next unread byte of `input`
} ServiceState;

typedef struct Services {
    ServiceState state;
    Convention convention;
    Buffer input;    // what the port gave; read bytes are discarded unless `keep_input`
    bool keep_input; // so that going back and forward again replays it
    bool muted;      // output is dropped and sleeps are skipped, while history replays
} Services;

// Start-up values, once guest->program and the registers are set.
void services_reset(struct Guest *guest);

// Puts argc in a0 and argv in a1, as RARS does. False if memory is full.
bool services_set_arguments(struct Guest *guest, int count, const char *const *arguments);

// Performs the ecall at guest->pc. True if it completed and is to be counted. Either way it may
// have set guest->stop.
bool service_call(struct Guest *guest);

// Whether the ecall about to run reads or writes a register: bit n is register n of isa.h.
void service_registers(const struct Guest *guest, uint64_t *reads, uint64_t *writes);

// Standard output is buffered; the display device and the run loop share the buffer.
void services_put(struct Guest *guest, const void *bytes, size_t size);
void services_flush(struct Guest *guest);
