// The CSR instructions, for the engines.
#pragma once

#include "apps/vm/guest.h"

// True if the instruction completed; otherwise it raised an exception or set guest->stop.
bool csr_execute(Guest *guest, const Insn *insn);

// What a CSR instruction comes down to, whenever it runs in the guest's present privilege mode.
typedef enum {
    SHORTCUT_NONE,
    SHORTCUT_FIELD, // it reads the word at *offset in the Guest, and if it is csrrw replaces it
    SHORTCUT_TIME,  // it gives csr_read_time
} CsrShortcut;

CsrShortcut csr_shortcut(const Guest *guest, const Insn *insn, size_t *offset);
uint32_t csr_read_time(Guest *guest, uint32_t number);
