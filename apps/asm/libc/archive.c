// The C library's tables, which mk/libc.mk generates.
#include "apps/asm/libc/archive.h"

#if BOARD_HAS_FULL_C_LIBRARY
#include "build/libc/full.inc"
#else
#include "build/libc/small.inc"
#endif
