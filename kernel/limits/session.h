// Part of kernel/limits.h.

// Guests
#define LIMIT_OPEN_FILES BY_RAM(8, 32, 32)
#define LIMIT_PATH_BYTES BY_RAM(128, 512, 1024)
#define LIMIT_PROCESSES BY_RAM(1, 5, 16)                  // the prompt's own guest is one
#define LIMIT_PROCESS_BYTES BY_RAM(0, 48 << 10, 16 << 20) // of each but the prompt's
#define LIMIT_ARGUMENTS BY_RAM(8, 64, 256)
#define LIMIT_ARGUMENT_BYTES BY_RAM(48, 1024, 8192)
#define LIMIT_ENTRY_BYTES BY_RAM(24, 256, 256)
#define LIMIT_DEFINE_BYTES BY_RAM(24, 256, 4096) // of all `option define`s

// Prompt
#define LIMIT_COMMAND_BYTES BY_RAM(160, 1024, 16384)
#define LIMIT_RECALL_BYTES BY_RAM(96, 1024, 8192) // the line editor's history
#define LIMIT_UNDO_BYTES                                                                           \
    BY_RAM(2560, 16u << 10, 4u << 20)               // the last step is kept whatever its size
#define LIMIT_SAVED_NAME_BYTES BY_RAM(24, 128, 256) // a longer name has to be given each time

// Sizes of buffers, which users do not meet
#define LIMIT_MESSAGE_BYTES BY_RAM(200, 768, 1280) // an error's sentence, with a path in it
#define LIMIT_PROCESS_NAME_BYTES BY_RAM(2, 32, 32)
#define LIMIT_TYPED_LINE_BYTES BY_RAM(40, 256, 1024)    // a guest gets a longer one in pieces
#define LIMIT_TEXT_FRAME_BYTES BY_RAM(40, 512, 8192)    // the prompt's text in one frame
#define LIMIT_INPUT_FRAME_BYTES BY_RAM(48, 1024, 32768) // the host's input, read ahead
#define LIMIT_ASIDE_BYTES BY_RAM(32, 128, 128)
#define LIMIT_COPY_CHUNK_BYTES BY_RAM(128, 1024, 4096)
#define LIMIT_SCREEN_CHUNK_CELLS BY_RAM(8, 1, 1) // of a screen's row, that share one hash
#define LIMIT_EDITOR_ERRORS BY_RAM(3, 20, 20)    // that the editor marks
#define LIMIT_EDITOR_MESSAGE_BYTES BY_RAM(72, 160, 240)
#define LIMIT_EDITOR_TYPED_BYTES BY_RAM(32, 256, 4096) // of a paste, inserted at once
