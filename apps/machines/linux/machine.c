// A Linux process, for programs that GNU as and ld would build, and for compilers' output.
#include "apps/machines/linux/linux.h"
#include "apps/machines/machines.h"
#include "apps/machines/services/table.h"
#include "apps/program/clues.h"

enum { READ_WRITE = REGION_READ | REGION_WRITE };

static const MemoryMap map = {
    .regions = {{0x00010000, 0x04000000, "text", REGION_READ | REGION_EXECUTE},
                {0x10000000, MAPPED_BASE - 0x10000000, "data", READ_WRITE | REGION_GROWS},
                {0x7f800000, 8 << 20, "stack", READ_WRITE},
                {MAPPED_BASE, MAPPED_SIZE, "mapped", READ_WRITE}},
    .text = 0x00010000,
    .extern_base = 0x10000000,
    .data = 0x10010000,
    .heap = 0x10010000,
    .sp = 0x7ffff000,
    .first_mib = 1,
};

static const Platform platform = {.ticks_per_us = 1, .allows_misaligned = true};

// What <asm/unistd.h> and <sys/syscall.h> would define.
// clang-format off
#define CALL(name, number) {"__NR_" #name, number}, {"SYS_" #name, number}
// clang-format on

static const Predefined call_names[] = {
    CALL(getcwd, 17),
    CALL(unlinkat, 35),
    CALL(openat, 56),
    CALL(close, 57),
    CALL(read, 63),
    CALL(write, 64),
    CALL(writev, 66),
    CALL(exit, 93),
    CALL(exit_group, 94),
    CALL(getpid, 172),
    CALL(brk, 214),
    CALL(munmap, 215),
    CALL(clone, 220),
    CALL(execve, 221),
    CALL(mmap2, 222),
    CALL(renameat2, 276),
    CALL(clock_gettime64, 403),
    {0},
};

// GNU's syntax alone is not enough, because programs for bare metal and for Ripes have it too.
static const Evidence evidence[] = {
    CLUE_SIGN(COMPILED, WEIGHT_SURE, "is a compiler's output"),
    CLUE_SIGN(LIBRARY_CALL, WEIGHT_SURE, "calls SysY's library"),
    CLUE_SIGN(MACHINE_SYMBOL, WEIGHT_SURE, "uses Linux's name for a system call"),
    SIGN(SERVICE, WEIGHT_SURE, 403, 407, "makes a system call that only Linux has"),
    SIGN(SERVICE, WEIGHT_SURE, 222, 222, "makes a system call that only Linux has"),
    SIGN(SERVICE, WEIGHT_LIKELY, 93, 94, "is in GNU's style, and ends with Linux's exit"),
    CLUE_SIGN(GLOBAL_START, WEIGHT_HINT, "has a global _start"),
    CLUE_SIGN(GNU_DIRECTIVE, WEIGHT_HINT, "uses GNU's directives"),
    CLUE_SIGN(GNU_FORM, WEIGHT_HINT, "uses GNU's syntax"),
    SIGN(SERVICE, WEIGHT_HINT, 56, 56, "calls openat"),
    // It needs what only the rars machine has: its services, its devices or a trap handler.
    SIGN(SERVICE, WEIGHT_AGAINST, 1, 16, NULL),
    SIGN(SERVICE, WEIGHT_AGAINST, 30, 34, NULL),
    SIGN(SERVICE, WEIGHT_AGAINST, 36, 55, NULL),
    SIGN(SERVICE, WEIGHT_AGAINST, 1024, 1024, NULL),
    SIGN(LOAD, WEIGHT_AGAINST, 0xffff0000, 0xffff00ff, NULL),
    SIGN(STORE, WEIGHT_AGAINST, 0xffff0000, 0xffff00ff, NULL),
    SIGN(ADDRESS, WEIGHT_AGAINST, 0x02004000, 0x02004004, NULL),
    SIGN(CSR, WEIGHT_AGAINST, NUMBER_OF_UTVEC, NUMBER_OF_UTVEC, NULL),
    SIGN(CSR, WEIGHT_AGAINST, NUMBER_OF_MTVEC, NUMBER_OF_MTVEC, NULL),
    CLUE_SIGN(RARS_FORM, WEIGHT_AGAINST, NULL),
    SIGN(RIVAL, WEIGHT_AGAINST, 0, 0, NULL),
    {0},
};

const Machine machine_linux = {
    .name = "linux",
    .summary = "a Linux process, as GNU's tools and compilers make",
    .dialect = "gnu",
    .maps = (const MemoryMap *const[]){&map, NULL},
    .platform = &platform,
    .services = &linux_services,
    .terms = &terms_riscv,
    .symbols = BOARD_FAVOURS_SIZE ? NULL : call_names,
    .evidence = evidence,
    .entry = ENTRY_AS_LD,
};
