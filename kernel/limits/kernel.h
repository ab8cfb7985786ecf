// Part of kernel/limits.h.

// Console and link
#define LIMIT_RECEIVE_BYTES BY_RAM(512, 8192, 131072) // a power of two
#define LIMIT_FRAME_PAYLOAD BY_RAM(160, 2048, 32768)
#define LIMIT_TRANSMIT_BYTES BY_RAM(16, 256, 32768) // gathered for one write to a port

// Files
#define LIMIT_DISK_FILES BY_RAM(16, 128, 512)
#define LIMIT_DISK_OPEN_FILES BY_RAM(4, 12, 48)
#define LIMIT_OPEN_EXAMPLES BY_RAM(6, 16, 32)
#define LIMIT_DISK_RECORD_BYTES BY_RAM(256, 1024, 16384) // of a file, in one record of the log
#define LIMIT_FLASH_WRITE_BYTES BY_RAM(64, 256, 4096)    // in one operation
