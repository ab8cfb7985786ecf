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
#define LIMIT_READS_PAST_END 10000
