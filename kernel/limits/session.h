// Part of kernel/limits.h.

// Guests
#define LIMIT_OPEN_FILES BY_RAM(8, 32, 32)
#define LIMIT_PATH_BYTES BY_RAM(128, 512, 1024)
#define LIMIT_PROCESSES BY_RAM(1, 5, 16)                  // the prompt's own guest is one
#define LIMIT_PROCESS_BYTES BY_RAM(0, 48 << 10, 16 << 20) // of each but the prompt's
#define LIMIT_ARGUMENTS BY_RAM(8, 64, 256)
#define LIMIT_ARGUMENT_BYTES BY_RAM(48, 1024, 8192)
#define LIMIT_ENTRY_BYTES BY_RAM(24, 256, 256)

// Prompt
#define LIMIT_COMMAND_BYTES BY_RAM(160, 1024, 4096)
#define LIMIT_RECALL_BYTES BY_RAM(96, 1024, 8192) // the line editor's history
