// The guest's CSRs, privilege mode and clock. Plain data, so that history can copy it.
#pragma once

#include "kernel/limits.h"

#include <stdbool.h>
#include <stdint.h>

// Bits of mip and mie, then of RARS's uip and uie. A bit's index is the interrupt's cause.
enum { MIP_SOFTWARE = 0x8, MIP_TIMER = 0x80, MIP_EXTERNAL = 0x800 };
enum { UIP_SOFTWARE = 0x1, UIP_TIMER = 0x10, UIP_EXTERNAL = 0x100 };

enum {
    USTATUS_UIE = 0x1,
    USTATUS_UPIE = 0x10,
    MSTATUS_MIE = 0x8,
    MSTATUS_MPIE = 0x80,
    MSTATUS_MPP = 0x1800,
    MSTATUS_FS = 0x6000,
    MSTATUS_MPRV = 0x20000,
    MSTATUS_TW = 0x200000,
};

// What M-mode and RARS's user traps each have one of. `pending` is mip or uip.
typedef struct TrapCsrs {
    uint32_t status, enabled, vector, scratch, epc, cause, value, pending;
} TrapCsrs;

// See clock.h.
typedef struct Clock {
    uint64_t skipped;    // steps that passed in wfi or a sleep
    uint64_t real_ticks; // the real clock when it was last read
    uint64_t read_at_us;
    bool by_steps;
    bool running; // the real clock stands still while the guest is stopped at the prompt
} Clock;

// The latest readings of the real clocks, which clock.c uses again for a while.
typedef struct Readings {
    uint64_t calendar_ms;
    uint32_t ticks_until, calendar_until; // low words of guest->instructions
    bool asked;                           // a clock has been read since this was cleared
} Readings;

// The guest's own physical memory protection. See protection.h.
typedef struct Pmp {
    uint32_t address[LIMIT_GUEST_PMP_ENTRIES];
    uint8_t config[LIMIT_GUEST_PMP_ENTRIES];
    bool restricts[2]; // by user_mode: some access is forbidden in that mode
    uint16_t version;  // counts changes
} Pmp;

typedef struct Csrs {
    uint8_t fflags, frm;
    bool user_mode;
    bool reserved; // lr.w holds `reservation`
    uint32_t reservation;
    bool float_off; // mstatus.FS was on and has been cleared: float instructions are illegal
    bool waiting;   // in wfi
    uint8_t mcounteren;
    uint8_t live_inputs; // LIVE_ bits of devices.h
    // RARS holds one external and one timer interrupt until each is taken: their utval, or 0.
    uint16_t held_external, held_timer;
    uint32_t outside_calls; // uses of the outside world so far that a replay could not repeat
    uint32_t journal_uses;  // and those that it could, from a journal
    TrapCsrs machine, user;
    uint64_t cycle_offset, instret_offset; // from writes to mcycle and minstret
    Clock clock;
    Pmp pmp;
} Csrs;

enum { LAST_ROUNDING_MODE = 4 };

// False while any float instruction may be illegal. Only step.c runs them then.
static inline bool csr_floats_work(const Csrs *csr) {
    return !csr->float_off && csr->frm <= LAST_ROUNDING_MODE;
}
