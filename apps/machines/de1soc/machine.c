// The machine of the DE1-SoC Computer with Nios V, which courses run on the board or in CPUlator.
#include "apps/machines/de1soc/de1soc.h"
#include "apps/machines/peripherals/bare.h"

#define IO 0xff200000u
enum { SDRAM_BYTES = 64 << 20 };

static const MemoryMap map = {
    .regions = {{0, SDRAM_BYTES, "SDRAM", REGION_RAM},
                {PIXEL_BUFFER, 256 << 10, "pixel buffer", REGION_READ | REGION_WRITE},
                {0x40000000, 1 << 30, "DDR3", REGION_RAM}},
    .sp = SDRAM_BYTES,
    .mixed = true,
};

static const Display display = {.base = PIXEL_BUFFER,
                                .width = SCREEN_WIDTH,
                                .height = SCREEN_HEIGHT,
                                .stride = 1024,
                                .format = PIXELS_RGB565,
                                .scale = 1};

static const uint64_t never = UINT64_MAX;

static const Device rows[] = {
    BLOCK_ROW("LEDR", IO, 0x10, de1soc_leds, .config = NULL),
    BLOCK_ROW("KEY", IO + 0x50, 0x10, de1soc_keys, .line = 18),
    BLOCK_ROW("TIMER", IO + 0x2000, 0x20, de1soc_timer, .line = 16),
    BLOCK_ROW("PIXEL_BUF_CTRL", IO + 0x3020, 0x10, de1soc_video, .config = NULL),
    BLOCK_ROW("SW", IO + 0x40, 0x10, de1soc_switches, .config = NULL),
    BLOCK_ROW("HEX3_HEX0", IO + 0x20, 0x10, de1soc_digits, .config = NULL),
    BLOCK_ROW("HEX5_HEX4", IO + 0x30, 0x10, de1soc_digits, .config = NULL),
    BLOCK_ROW("JTAG_UART", IO + 0x1000, 8, de1soc_uart, .line = 24),
    BLOCK_ROW("PS2", IO + 0x100, 8, de1soc_keyboard, .line = 22),
    BLOCK_ROW("TIMER_2", IO + 0x2020, 0x20, de1soc_timer, .line = 17),
    {"MTIME", IO + 0x2100, 8, &device_mtime, .config = NULL},
    {"MTIMECMP", IO + 0x2108, 8, &device_mtimecmp, .config = &never},
    {"MSIP", IO + 0x2110, 4, &device_msip, .config = NULL},
    BLOCK_ROW("JP1", IO + 0x60, 0x10, de1soc_header, .line = 27),
    BLOCK_ROW("AUDIO", IO + 0x3040, 0x10, de1soc_audio, .config = NULL),
    BLOCK_ROW("ADC", IO + 0x4000, 0x20, de1soc_adc, .config = NULL),
    BLOCK_ROW("RGB_RESAMPLER", IO + 0x3010, 4, de1soc_resampler, .config = NULL),
    {"CHAR_BUF", 0x09000000, 0x2000, &de1soc_characters, .config = NULL},
    NAMED_ROW("JP2", IO + 0x70, 0x10),
    NAMED_ROW("PS2_DUAL", IO + 0x108, 8),
    NAMED_ROW("IRDA", IO + 0x1020, 8),
    NAMED_ROW("AV_CONFIG", IO + 0x3000, 0x10),
    NAMED_ROW("CHAR_BUF_CTRL", IO + 0x3030, 0x10),
    NAMED_ROW("VIDEO_IN", IO + 0x3060, 0x10),
    NAMED_ROW("EDGE_DETECT_CTRL", IO + 0x3070, 0x10),
    {0},
};

// Nios V has no interrupt controller: lines 16 to 31 are those bits of mip.
#define PLATFORM_INTERRUPTS 0xffff0000u

static bool interrupts(Guest *guest, Outlook *outlook UNUSED) {
    uint32_t *mip = &guest->csr.machine.pending;
    *mip = (*mip & ~PLATFORM_INTERRUPTS) | ((uint32_t)bench_of(guest)->lines & PLATFORM_INTERRUPTS);
    return false;
}

static const char *why_unheard(const Guest *guest UNUSED, unsigned line UNUSED) {
    return "set the bit of mie that has its IRQ number";
}

static void explain(Guest *guest) {
    devices_explain_wait(guest, why_unheard);
}

static const DeviceTable devices = {
    .rows = rows,
    .parts = {.leds = 10, .digits = 6, .switches = 10, .buttons = 4, .chip_pins = true},
    .mtime_hz = DE1SOC_MHZ * 1000000,
    .interrupts = interrupts,
    .ended = explain,
};

static const Platform platform = {
    .ticks_per_us = 1,
    .handler_takes_ecall = true,
    .time_is_mtime = true,
    .local_interrupts = PLATFORM_INTERRUPTS,
    .allows_misaligned = true, // public labs leave words unaligned after a .byte
};

// FPGRARS has its keyboard where the LEDs are, but nothing at the other addresses.
static const Evidence evidence[] = {
    {EVIDENCE_ADDRESS, WEIGHT_SURE, IO + 0x20, IO + 0x7f,
     .means = "uses the address of the DE1-SoC's digits, switches or keys"},
    {EVIDENCE_ADDRESS, WEIGHT_SURE, IO + 0x1000, IO + 0x401f,
     .means = "uses the address of one of the DE1-SoC's devices"},
    SIGN(ADDRESS, WEIGHT_WITH_A_HINT, IO, IO, "uses the address of the DE1-SoC's LEDs"),
    STORES_TO(WEIGHT_WITH_A_HINT, PIXEL_BUFFER, PIXEL_BUFFER + 0x3ffff,
              "the DE1-SoC's pixel buffer"),
    BARE_METAL_EVIDENCE,
    {0},
};

const Machine machine_de1soc = {
    .name = "de1soc",
    .summary = "the DE1-SoC Computer with Nios V",
    .dialect = "gnu",
    .maps = (const MemoryMap *const[]){&map, NULL},
    .platform = &platform,
    .devices = &devices,
    .terms = &terms_riscv,
    .display = &display,
    .evidence = evidence,
    .entry = ENTRY_AS_LD,
};
