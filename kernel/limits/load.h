// Part of kernel/limits.h.

// Loaders
#define LIMIT_ELF_NAME_BYTES BY_RAM(32, 128, 256) // a longer symbol is left out
#define LIMIT_ELF_SEGMENTS 12
#define LIMIT_ELF_WINDOW_BYTES BY_RAM(128, 2048, 32768) // read from the file at a time
#define LIMIT_KMD_ROW_BYTES BY_RAM(128, 512, 512)       // source text beyond this is not kept
#define LIMIT_C_LINES BY_RAM(0, 8192, 4194304)          // rows of the C line table
