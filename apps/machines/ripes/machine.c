// The machine of Ripes: flat memory, with an LED matrix, switches and a D-pad in their usual sizes.
#include "apps/machines/devices/device.h"
#include "apps/machines/services/table.h"
#include "apps/program/clues.h"

enum { MATRIX_WIDTH = 35, MATRIX_HEIGHT = 25, MATRIX_BYTES = 4 * MATRIX_WIDTH * MATRIX_HEIGHT };
enum { SWITCH_COUNT = 8, UP = 0, DOWN = 4, LEFT = 8, RIGHT = 12, D_PAD_BYTES = 16 };

// Ripes places each device after the one that was added before it.
#define MATRIX 0xf0000000u
#define SWITCHES (MATRIX + MATRIX_BYTES)
#define D_PAD (SWITCHES + 4)
#define PAST_DEVICES (D_PAD + D_PAD_BYTES)

// Three more matrices. They start well clear of the first, which some programs overrun.
#define MORE_MATRICES 0xf0100000u

static const MemoryMap map = {
    .regions = {{0, 0x10000000, "text", REGION_RAM},
                {0x10000000, 0x6f000000, "data", REGION_READ | REGION_WRITE},
                {0x7f000000, 0x1000000, "stack", REGION_READ | REGION_WRITE},
                {0x80000000, MATRIX - 0x80000000, "high", REGION_READ | REGION_WRITE},
                {MATRIX, MATRIX_BYTES, "LED matrix", REGION_READ | REGION_WRITE},
                {PAST_DEVICES, -PAST_DEVICES, "high", REGION_READ | REGION_WRITE}},
    .text = 0,
    .extern_base = 0x0fff0000,
    .data = 0x10000000,
    .heap = 0x10000000,
    .gp = 0x10000000,
    .sp = 0x7ffffff0,
};

static uint32_t peek_switches(const Guest *guest, const Access *access UNUSED) {
    return bench_of(guest)->switches;
}

// A script's changes are seen at their exact time; a person's need not be.
static void expect_same_without_script(Guest *guest) {
    if (!guest->devices->script.size)
        device_expect_same(guest);
}

static uint32_t load_switches(Guest *guest, Access *access) {
    expect_same_without_script(guest);
    return peek_switches(guest, access);
}

static const DeviceModel switches = {
    .uses = USES_SWITCHES, .peek = peek_switches, .load = load_switches};

// A word for each direction. A press that was shorter than the time between loads is seen once.
static uint32_t peek_d_pad(const Guest *guest, const Access *access) {
    return (bench_of(guest)->buttons | bench_of(guest)->pressed) >> access->offset / 4 & 1;
}

static uint32_t load_d_pad(Guest *guest, Access *access) {
    uint32_t down = peek_d_pad(guest, access);
    bench_of(guest)->pressed &= ~(1u << access->offset / 4);
    if (!down)
        expect_same_without_script(guest);
    return down;
}

static const RegisterName directions[] = {NAMED(UP), NAMED(DOWN), NAMED(LEFT), NAMED(RIGHT), {0}};

static const DeviceModel d_pad = {.uses = USES_BUTTONS,
                                  .peek = peek_d_pad,
                                  .load = load_d_pad,
                                  .names = DEVICE_NAMES(directions)};

static const Device rows[] = {
    {"SWITCHES_0", SWITCHES, 4, .model = &switches},
    {"D_PAD_0", D_PAD, D_PAD_BYTES, .model = &d_pad},
    {0},
};

static const DeviceTable devices = {
    .rows = rows,
    .parts = {.switches = SWITCH_COUNT,
              .buttons = 4,
              .button_names = (const char *const[]){"up", "down", "left", "right"},
              .button_keys = "wsad"},
};

static const Display matrix = {
    .base = MATRIX,
    .width = MATRIX_WIDTH,
    .height = MATRIX_HEIGHT,
    .stride = 4 * MATRIX_WIDTH,
    .format = PIXELS_RGB888,
    .scale = 8,
    .more_height = 3 * MATRIX_HEIGHT,
    .more_base = MORE_MATRICES,
};

// clang-format off
#define MATRIX_SYMBOLS(name, base)                                                                 \
    {name "_BASE", base}, {name "_SIZE", MATRIX_BYTES},                                            \
    {name "_WIDTH", MATRIX_WIDTH}, {name "_HEIGHT", MATRIX_HEIGHT}
// clang-format on

static const Predefined symbols[] = {
    MATRIX_SYMBOLS("LED_MATRIX_0", MATRIX),
    MATRIX_SYMBOLS("LED_MATRIX_1", MORE_MATRICES),
    MATRIX_SYMBOLS("LED_MATRIX_2", MORE_MATRICES + MATRIX_BYTES),
    MATRIX_SYMBOLS("LED_MATRIX_3", MORE_MATRICES + 2 * MATRIX_BYTES),
    {"SWITCHES_0_BASE", SWITCHES},
    {"SWITCHES_0_SIZE", 4},
    {"SWITCHES_0_N", SWITCH_COUNT},
    {"D_PAD_0_BASE", D_PAD},
    {"D_PAD_0_SIZE", D_PAD_BYTES},
    {"D_PAD_0_UP", D_PAD + UP},
    {"D_PAD_0_UP_OFFSET", UP},
    {"D_PAD_0_DOWN", D_PAD + DOWN},
    {"D_PAD_0_DOWN_OFFSET", DOWN},
    {"D_PAD_0_LEFT", D_PAD + LEFT},
    {"D_PAD_0_LEFT_OFFSET", LEFT},
    {"D_PAD_0_RIGHT", D_PAD + RIGHT},
    {"D_PAD_0_RIGHT_OFFSET", RIGHT},
    {0},
};

static const Platform platform = {.ticks_per_us = 1, .allows_misaligned = true};

static const Evidence evidence[] = {
    CLUE_SIGN(MACHINE_SYMBOL, WEIGHT_SURE, "uses the name of one of Ripes's devices"),
    SIGN(STORE, WEIGHT_SURE, MATRIX, MATRIX + 0xffff, "stores to the LED matrix"),
    SIGN(INDEXED_STORE, WEIGHT_SURE, MATRIX, MATRIX + 0xffff, "stores to the LED matrix"),
    SIGN(LOAD, WEIGHT_SURE, MATRIX, MATRIX + 0xffff, "loads from Ripes's devices"),
    CLUE_SIGN(OFFSET_OPERAND, WEIGHT_LIKELY, "has an offset as an operand of its own"),
    CLUE_SIGN(WIDE_MASK, WEIGHT_HINT, "has a twelve-bit mask, which only Ripes accepts"),
    SIGN(SERVICE, WEIGHT_LIKELY, 0, UINT32_MAX, "puts a service number in a7"),
    CLUE_SIGN(RARS_FORM, -WEIGHT_LIKELY, NULL),
    {0},
};

const Machine machine_ripes = {
    .name = "ripes",
    .summary = "Ripes, with its LED matrix, switches and D-pad",
    .dialect = "ripes",
    .maps = (const MemoryMap *const[]){&map, NULL},
    .platform = &platform,
    .devices = &devices,
    .services = &ripes_services,
    .terms = &terms_riscv,
    .display = &matrix,
    .symbols = symbols,
    .evidence = evidence,
    .entry = ENTRY_FIRST,
};
