// The CSR instructions, for trap.c.
#pragma once

#include "apps/vm/guest.h"

// True if the instruction completed; otherwise it raised an exception or set guest->stop.
bool csr_execute(Guest *guest, const Insn *insn);
