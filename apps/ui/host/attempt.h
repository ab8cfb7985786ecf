// Running a guest for a verdict, without waiting for one that is only passing time.
#pragma once

#include "apps/session/session.h"

// As session_run, to the end. It comes back early, with the guest able to go on, if that is idle.
RunResult attempt_run(Guest *guest);

// As shell_report, with a verdict for an idle guest.
int attempt_report(Guest *guest, RunResult result);
