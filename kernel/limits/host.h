// Part of kernel/limits.h.

// The host command, and each case that it grades
#define LIMIT_HOST_FILE_BYTES (64u << 20)
#define LIMIT_TEST_FILE_BYTES (8u << 20) // that a guest may write in one case
// The step limit is what ends an endless loop, because it gives the same verdict on any machine.
#define LIMIT_TEST_STEPS "10000000"
#define LIMIT_TEST_SECONDS "10"
#define LIMIT_TEST_SECONDS_ON_BOARD "60"
#define LIMIT_TEST_EXCESS_OUTPUT 8192     // bytes beyond twice those expected
#define LIMIT_TEST_UNCHECKED_OUTPUT 65536 // the same, if standard output is not compared
#define LIMIT_TEST_STRAY_FILES 12         // in a folder that is tried without some of them
#define LIMIT_READS_PAST_END 10000

// Sizes of the board's buffers for the host, which users do not meet
#define LIMIT_JSON_FRAME_BYTES BY_RAM(32, 256, 8192)
#define LIMIT_PEEK_CHUNK_BYTES BY_RAM(64, 256, 512)
#define LIMIT_DIAGNOSTIC_PLACE_BYTES BY_RAM(96, 600, 1200) // its line, column, file and severity
#define LIMIT_VALUE_BYTES BY_RAM(64, 256, 256)
