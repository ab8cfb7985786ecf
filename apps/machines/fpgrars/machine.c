// The machine of FPGRARS and of Brasília's edition of RARS. Their games use labels and not fixed
// addresses, so this has RARS's layout, with memory wherever either of the two has some.
#include "apps/machines/fpgrars/fpgrars.h"
#include "apps/machines/services/table.h"
#include "apps/program/clues.h"

enum { READ_WRITE = REGION_READ | REGION_WRITE };

static const MemoryMap map = {
    .regions = {{0x00400000, 16 << 20, "text", REGION_READ | REGION_EXECUTE},
                {0x10000000, 0x6fc00000, "data", READ_WRITE},
                {0x7fc00000, 4 << 20, "stack", READ_WRITE},
                {FRAME_0, 2 * (FRAME_1 - FRAME_0), "frame", READ_WRITE | REGION_TRANSPARENT},
                {KEYBOARD, 0x20000, "device", READ_WRITE | REGION_UNDER_DEVICES},
                {0, 0x00400000, "low", READ_WRITE}},
    .text = 0x00400000,
    .extern_base = 0x10000000,
    .data = 0x10010000,
    .heap = 0x10040000,
    .gp = 0x10008000,
    .sp = 0x7fffeffc,
    .transparent = 0xc7,
};

static const Platform platform = {
    .ticks_per_us = 1, .allows_misaligned = true, .is_device = device_is_at};

static const Display frames = {.base = FRAME_0,
                               .width = FRAME_WIDTH,
                               .height = FRAME_HEIGHT,
                               .stride = FRAME_WIDTH,
                               .format = PIXELS_BGR233,
                               .scale = 1};

#define FRAME_BYTES (FRAME_WIDTH * FRAME_HEIGHT)

// The DE1-SoC has its LEDs where the keyboard is, and a program for it stores there.
static const Evidence evidence[] = {
    SIGN(STORE, WEIGHT_SURE, FRAME_0, KEYBOARD - 1, "stores to a frame of the display"),
    SIGN(INDEXED_STORE, WEIGHT_SURE, FRAME_0, FRAME_1 + FRAME_BYTES,
         "stores to a frame of the display"),
    SIGN(STORE, WEIGHT_SURE, FRAME_SELECT, FRAME_SELECT, "chooses the frame to show"),
    SIGN(LOAD, WEIGHT_SURE, KEYBOARD + 4, KEYBOARD + 4, "reads the keyboard"),
    SIGN(LOAD, WEIGHT_SURE, KEYBOARD + 0x10000, KEYBOARD + 0x10004, "reads the keyboard"),
    SIGN(ADDRESS, WEIGHT_SURE, KEYBOARD + 0x520, KEYBOARD + 0x52f, "uses the key map"),
    SIGN(ADDRESS, WEIGHT_SURE, FRAME_0 + FRAME_BYTES, FRAME_0 + FRAME_BYTES,
         "uses the address of the end of a frame"),
    SIGN(ADDRESS, WEIGHT_SURE, FRAME_1 + FRAME_BYTES, FRAME_1 + FRAME_BYTES,
         "uses the address of the end of a frame"),
    SIGN(DATA, WEIGHT_SURE, FRAME_SELECT, FRAME_SELECT, "has the address that chooses a frame"),
    SIGN(DATA, WEIGHT_LIKELY, KEYBOARD, KEYBOARD + 4, "has the address of the keyboard"),
    SIGN(DATA, WEIGHT_HINT, FRAME_0, FRAME_0, "has the address of the first frame"),
    SIGN(SERVICE, WEIGHT_SURE, 148, 148, "clears the screen with service 148"),
    SIGN(SERVICE, WEIGHT_LIKELY, 48, 48, "clears the screen with service 48"),
    SIGN(LOAD, WEIGHT_LIKELY, KEYBOARD, KEYBOARD, "polls the keyboard"),
    SIGN(ADDRESS, WEIGHT_LIKELY, KEYBOARD + 0x100, KEYBOARD + 0x104, "uses the key buffer"),
    SIGN(ADDRESS, WEIGHT_LIKELY, FRAME_1, FRAME_1, "uses the address of the second frame"),
    CLUE_SIGN(FAR_BRANCH, WEIGHT_HINT, "has a branch of more than 4 KiB"),
    CLUE_SIGN(LABEL_TWICE, WEIGHT_HINT, "defines a label twice"),
    SIGN(ADDRESS, WEIGHT_HINT, FRAME_0, FRAME_0, "uses the address of the first frame"),
    SIGN(SERVICE, WEIGHT_HINT, 0, UINT32_MAX, "puts a service number in a7"),
    {0},
};

const Machine machine_fpgrars = {
    .name = "fpgrars",
    .summary = "FPGRARS: two frames of 320x240, and a keyboard",
    .dialect = "fpgrars",
    .maps = (const MemoryMap *const[]){&map, NULL},
    .platform = &platform,
    .devices = &fpgrars_devices,
    .services = &fpgrars_services,
    .terms = &terms_riscv,
    .display = &frames,
    .evidence = evidence,
    .entry = ENTRY_GLOBAL_MAIN,
};
