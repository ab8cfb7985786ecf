// Every limit that users can meet. docs/reference/limits.md has the same table.
#pragma once

// A board's board.mk sets BOARD_RAM_KIB; a limit is chosen by how much RAM there is.
#if BOARD_RAM_KIB < 128
#define BY_RAM(tiny, small, large) (tiny)
#elif BOARD_RAM_KIB < 32768
#define BY_RAM(tiny, small, large) (small)
#else
#define BY_RAM(tiny, small, large) (large)
#endif

#include "kernel/limits/analysis.h"
#include "kernel/limits/asm.h"
#include "kernel/limits/host.h"
#include "kernel/limits/kernel.h"
#include "kernel/limits/load.h"
#include "kernel/limits/machines.h"
#include "kernel/limits/session.h"
#include "kernel/limits/vm.h"
