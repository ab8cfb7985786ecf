// The CSR instructions, for the engines.
#pragma once

#include "apps/vm/clock.h"

enum { CSR_HIGH_HALF = 0x80 }; // in the number of a counter's upper word

// True if the instruction completed; otherwise it raised an exception or set guest->stop.
bool csr_execute(Guest *guest, const Insn *insn);

// What a CSR instruction comes down to, whenever it runs in the guest's present privilege mode.
typedef enum {
    SHORTCUT_NONE,
    SHORTCUT_FIELD, // it reads the word at *offset in the Guest, and if it is csrrw replaces it
    SHORTCUT_TIME,  // it gives csr_read_time
} CsrShortcut;

CsrShortcut csr_shortcut(const Guest *guest, const Insn *insn, size_t *offset);

static inline uint32_t half_of(uint64_t value, uint32_t number) {
    return (uint32_t)(number & CSR_HIGH_HALF ? value >> 32 : value);
}

// In RARS `time` is the calendar in milliseconds; for a bare-metal program it is mtime.
static inline uint32_t csr_read_time(Guest *guest, uint32_t number) {
    if (!guest->csr.machine.vector && !devices_have_mtime(guest))
        return half_of(clock_calendar_ms(guest), number);
    clock_now(guest);
    return half_of(devices_mtime(guest), number);
}
