// Part of kernel/limits.h.

// Engines
#define LIMIT_EXTENTS BY_RAM(6, 12, 16)
