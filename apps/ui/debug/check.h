// The checks on a running program, as the rest of the firmware sees them.
#pragma once

#include "apps/vm/guest.h"

// Whether a finding will stop the guest, so that the user may want to go back from it.
bool check_stops(void);

// Takes the guest to have just been called, from ra: its return is checked like any other. False,
// after saying why, if the checks do not fit in RAM.
bool check_begin_call(Guest *guest);

// The guest was changed from outside: every register and byte counts as written, and the calls that
// are open are not checked.
void check_forget_past(Guest *guest);
