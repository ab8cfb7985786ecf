// Part of kernel/limits.h.

// Engines
#define LIMIT_EXTENTS BY_RAM(8, 16, 24) // separate pieces of guest memory; one a region at least

// How guest memory grows: in granules, and by a new extent when a touch is further than the gap
// from all the others. An extent also takes up to one part in SLACK_SHARE of the free RAM ahead of
// need, and after a long run LONG_RUN_SLACK bytes at least.
#define LIMIT_MEMORY_GRANULE BY_RAM(32, 256, 1024)
#define LIMIT_MEMORY_GAP BY_RAM(128, 4096, 65536)
#define LIMIT_MEMORY_SLACK_SHARE BY_RAM(8, 4, 8)
#define LIMIT_LONG_RUN_SLACK BY_RAM(0, 1024, 65536)
// Not a power of two, so that regions do not start on the same mark.
#define LIMIT_CODE_MARK_BYTES BY_RAM(48, 1536, 6144)
