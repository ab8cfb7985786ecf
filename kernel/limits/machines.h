// Part of kernel/limits.h.

// Devices
#define LIMIT_BITMAP_SIDE 1024
#define LIMIT_BITMAP_LABEL_BYTES BY_RAM(15, 63, 255)
#define LIMIT_SCRIPT_LINE_BYTES 48           // less its comment
#define LIMIT_DEVICE_NOTES BY_RAM(4, 32, 64) // different ones, in one run

// Sizes of buffers, which users do not meet
#define LIMIT_LOGGED_SIGNALS BY_RAM(6, 64, 1024)
#define LIMIT_PIXELS_AT_ONCE BY_RAM(16, 64, 256)
#define LIMIT_SCRIPT_READ_BYTES BY_RAM(64, 512, 4096)
#define LIMIT_LOG_WRITE_BYTES BY_RAM(128, 512, 8192)
#define LIMIT_PANEL_ROWS BY_RAM(22, 64, 128)
