// Part of kernel/limits.h.

// Engines
#define LIMIT_EXTENTS BY_RAM(8, 16, 24) // separate pieces of guest memory; one a region at least

// How guest memory grows: in granules, and by a new extent when a touch is further than the gap
// from all the others. An extent also takes up to one part in SLACK_SHARE of the free RAM ahead of
// need, and after a long run LONG_RUN_SLACK bytes at least.
#define LIMIT_MEMORY_GRANULE BY_RAM(32, 256, 1024)
#define LIMIT_MEMORY_GAP BY_RAM(128, 4096, 262144)
#define LIMIT_MEMORY_SLACK_SHARE BY_RAM(8, 4, 8)
#define LIMIT_LONG_RUN_SLACK BY_RAM(0, 1024, 65536)
// Not a power of two, so that regions do not start on the same mark.
#define LIMIT_CODE_MARK_BYTES BY_RAM(48, 1536, 6144)

#define LIMIT_GUEST_PMP_ENTRIES BY_RAM(8, 16, 16) // a multiple of four

// The engines' caches. Each leaves one part in CACHE_SHARE_LEFT of the free RAM to others.
#define LIMIT_CACHE_SHARE_LEFT BY_RAM(4, 3, 2)
#define LIMIT_POLLED_REGISTERS BY_RAM(1, 4, 4)
#define LIMIT_RECENT_DECODES BY_RAM(1, 8, 32)
#define LIMIT_OBSERVED_INSTRUCTIONS BY_RAM(32, 1024, 32768)
#define LIMIT_BLOCK_INSTRUCTIONS BY_RAM(16, 32, 32)
#define LIMIT_BLOCK_CACHE_BYTES BY_RAM(4 << 10, 160 << 10, 32 << 20)
#define LIMIT_BLOCK_CACHE_SLACK BY_RAM(0, 2 << 10, 16 << 10) // beyond what the text needs
#define LIMIT_OVERLAPPING_STEPS BY_RAM(1000, 1000, 6000)     // see FRUGAL_FROM
#define LIMIT_TRACE_CACHE_BYTES BY_RAM(24 << 10, 128 << 10, 32 << 20)

// How many instructions may run before a guest notices that its time slice is over.
#define LIMIT_FUEL BY_RAM(8192, 16384, 131072)

// Under `clock steps`: device events that may pass in one wfi before it counts as endless.
#define LIMIT_EVENTS_IN_A_WAIT 2000000
