// Part of kernel/limits.h.

// Devices
#define LIMIT_BITMAP_SIDE 1024
#define LIMIT_BITMAP_LABEL_BYTES BY_RAM(15, 63, 255)
#define LIMIT_SCRIPT_LINE_BYTES 48 // less its comment
