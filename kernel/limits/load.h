// Part of kernel/limits.h.

// Loaders
#define LIMIT_ELF_NAME_BYTES BY_RAM(32, 128, 256) // a longer symbol is left out
#define LIMIT_ELF_SEGMENTS 12
