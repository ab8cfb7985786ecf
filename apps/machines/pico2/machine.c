// The machine of Raspberry Pi's Pico 2: the RP2350's first RISC-V core, as its boot ROM leaves it.
#include "apps/machines/peripherals/bare.h"
#include "apps/machines/peripherals/chip.h"
#include "apps/machines/peripherals/serial.h"
#include "apps/machines/pico2/rp2350.h"

#define SIO 0xd0000000u
enum { FLASH = 0x10000000, FLASH_BYTES = 4 << 20, RAM = 0x20000000, RAM_BYTES = 520 << 10 };

static const MemoryMap map = {
    .regions = {{FLASH, FLASH_BYTES, "flash", REGION_READ | REGION_EXECUTE},
                {RAM, RAM_BYTES, "SRAM", REGION_RAM},
                {ROM_CODE, ROM_CODE_BYTES, "boot ROM", REGION_READ | REGION_EXECUTE}},
    .text = FLASH,
    .data = RAM,
    .heap = RAM,
    .sp = RAM + RAM_BYTES,
    .mixed = true,
};

// The pins that each serial bus can use.
static const uint32_t spi0_pins = 0x00ff00ff, spi1_pins = 0x3f00ff00;
static const uint32_t i2c0_pins = 0x33333333, i2c1_pins = 0x0ccccccc;

static const uint64_t never = UINT64_MAX;

static void refuse_alias(Guest *guest UNUSED, Access *access) {
    access->refusal = "SIO has no set, clear or XOR aliases: it has registers such as GPIO_OUT_SET";
}

static const DeviceModel sio_aliases = {.store = refuse_alias};

#define ALIASED_ROW(name, base, block, ...)                                                        \
    BLOCK_ROW(name, base, 0x1000, block, __VA_ARGS__, .alias_bits = ATOMIC_ALIASES)

// PWM comes before IO_BANK0, so that the latter's update sees the edges that the former's makes.
static const Device rows[] = {
    [ROW_RESETS] = ALIASED_ROW("RESETS", 0x40020000, rp2350_resets, .config = NULL),
    [ROW_PWM] = ALIASED_ROW("PWM", 0x400a8000, rp2350_pwm, .line = 8),
    [ROW_IO] = ALIASED_ROW("IO_BANK0", IO_BANK0_BASE, rp2350_io, .line = 21),
    [ROW_PADS] = ALIASED_ROW("PADS_BANK0", PADS_BANK0_BASE, rp2350_pads, .config = NULL),
    [ROW_CONTROLLER] = {"HAZARD3", 0, 0, &hazard3_controller, .config = NULL},
    {"SIO.MTIME", SIO + 0x1b0, 8, &device_mtime, .config = NULL},
    {"SIO.MTIMECMP", SIO + 0x1b8, 8, &device_mtimecmp, .config = &never},
    BLOCK_ROW("SIO", SIO, 0x1000, rp2350_sio, .config = NULL),
    ALIASED_ROW("TIMER0", 0x400b0000, rp2350_timer, .line = 0),
    ALIASED_ROW("UART0", 0x40070000, rp2350_uart, &serial_console, .line = 33),
    ALIASED_ROW("TIMER1", 0x400b8000, rp2350_timer, .line = 4),
    ALIASED_ROW("UART1", 0x40078000, rp2350_uart, .line = 34),
    ALIASED_ROW("SPI0", 0x40080000, rp2350_spi, &spi0_pins, .line = 31),
    ALIASED_ROW("SPI1", 0x40088000, rp2350_spi, &spi1_pins, .line = 32),
    ALIASED_ROW("I2C0", 0x40090000, rp2350_i2c, &i2c0_pins, .line = 36),
    ALIASED_ROW("I2C1", 0x40098000, rp2350_i2c, &i2c1_pins, .line = 37),
    ALIASED_ROW("ADC", 0x400a0000, rp2350_adc, .line = 35),
    ALIASED_ROW("PIO0", 0x50200000, rp2350_pio, .config = NULL),
    ALIASED_ROW("PIO1", 0x50300000, rp2350_pio, .config = NULL),
    ALIASED_ROW("PIO2", 0x50400000, rp2350_pio, .config = NULL),
    ALIASED_ROW("CLOCKS", 0x40010000, rp2350_clocks, .config = NULL),
    ALIASED_ROW("XOSC", 0x40048000, rp2350_xosc, .config = NULL),
    ALIASED_ROW("PLL_SYS", 0x40050000, rp2350_pll, .config = NULL),
    ALIASED_ROW("PLL_USB", 0x40058000, rp2350_pll, .config = NULL),
    ALIASED_ROW("TICKS", 0x40108000, rp2350_ticks, .config = NULL),
    ALIASED_ROW("WATCHDOG", 0x400d8000, rp2350_watchdog, .config = NULL),
    BLOCK_ROW("BOOTRAM", 0x400e0808, 0x24, rp2350_boot_locks, .config = NULL),
    BLOCK_ROW("USBCTRL", 0x5011004c, 4, rp2350_usb_control, .alias_bits = ATOMIC_ALIASES),
    {"ROM", ROM_HELPER, 12, &rp2350_rom_helper, .config = NULL},
    {"SIO", SIO + 0x1000, 0x3000, &sio_aliases, .config = NULL},
    NAMED_ROW("ROM", 0x00000000, 0x8000),
    NAMED_ROW("SYSINFO", 0x40000000, 0x8000),
    NAMED_ROW("SYSCFG", 0x40008000, 0x8000),
    NAMED_ROW("PSM", 0x40018000, 0x8000),
    NAMED_ROW("IO_QSPI", 0x40030000, 0x8000),
    NAMED_ROW("PADS_QSPI", 0x40040000, 0x8000),
    NAMED_ROW("ACCESSCTRL", 0x40060000, 0x8000),
    NAMED_ROW("BUSCTRL", 0x40068000, 0x8000),
    NAMED_ROW("HSTX_CTRL", 0x400c0000, 0x8000),
    NAMED_ROW("XIP_CTRL", 0x400c8000, 0x8000),
    NAMED_ROW("QMI", 0x400d0000, 0x8000),
    NAMED_ROW("BOOTRAM", 0x400e0000, 0x8000),
    NAMED_ROW("ROSC", 0x400e8000, 0x8000),
    NAMED_ROW("TRNG", 0x400f0000, 0x8000),
    NAMED_ROW("SHA256", 0x400f8000, 0x8000),
    NAMED_ROW("POWMAN", 0x40100000, 0x8000),
    NAMED_ROW("OTP", 0x40120000, 0x20000),
    NAMED_ROW("DMA", 0x50000000, 0x8000),
    NAMED_ROW("USBCTRL", 0x50100000, 0x20000),
    {0},
};

// A byte or halfword stored to a register is copied across the whole word. It is a common surprise.
static void widen_store(Access *access) {
    uint32_t low = access->value >> __builtin_ctz(access->mask);
    access->value = low * (__builtin_popcount(access->mask) == 8 ? 0x01010101 : 0x00010001);
    access->mask = UINT32_MAX;
}

static bool decides_pins(const DeviceModel *model) {
    return model == &rp2350_sio.model || model == &rp2350_io.model || model == &rp2350_pads.model ||
           model == &rp2350_pwm.model || model == &rp2350_resets.model;
}

static bool gate(Guest *guest, Access *access) {
    if (access->is_store && access->mask != UINT32_MAX)
        widen_store(access);
    if (access->device->alias_bits && !rp2350_is_released(guest, access))
        return false;
    return !BOARD_HAS_PERIPHERALS || chip_gate(guest, access, decides_pins(access->device->model));
}

static void explain(Guest *guest) {
    rp2350_pins_explain(guest);
    devices_explain_wait(guest, hazard3_why_unheard);
}

static const DeviceTable devices = {
    .rows = rows,
    .parts = {.chip_pins = true, .first_analog_pin = FIRST_ADC_PIN},
    .gate = gate,
    .interrupts = hazard3_interrupts,
    .ended = explain,
};

static const Platform platform = {
    .ticks_per_us = 1,
    .handler_takes_ecall = true,
    .time_is_mtime = true,
    .has_pmp = true,
    .has_zcmp = true,
    .rom = &rp2350_rom_code,
    .left_out = hazard3_left_out,
    .peek_csr = hazard3_peek_csr,
    .write_csr = hazard3_write_csr,
    .entered_trap = hazard3_entered_trap,
    .left_trap = hazard3_left_trap,
};

// No other machine has anything at these addresses.
static const Evidence evidence[] = {
    STORES_TO(WEIGHT_SURE, SIO, SIO + 0x1ff, "the RP2350's SIO"),
    STORES_TO(WEIGHT_SURE, 0x40010000, 0x400bffff, "one of the RP2350's peripherals"),
    {EVIDENCE_CSR, WEIGHT_SURE, 0xbe0, 0xbe5, .means = "uses the RP2350's interrupt controller"},
    SIGN(ENTRY, WEIGHT_WITH_A_HINT, FLASH, FLASH + FLASH_BYTES - 1,
         "is linked for the Pico 2's flash"),
    SIGN(ADDRESS, WEIGHT_HINT, 0x40010000, 0x400bffff, NULL),
    SIGN(LOAD, WEIGHT_SURE, SIO, SIO + 0x1ff, "loads from the RP2350's SIO"),
    SIGN(LOAD, WEIGHT_SURE, 0x40010000, 0x400bffff, "loads from one of the RP2350's peripherals"),
    {0},
};

const Machine machine_pico2 = {
    .name = "pico2",
    .summary = "bare metal on the Pico 2's RP2350",
    .dialect = "gnu",
    .maps = (const MemoryMap *const[]){&map, NULL},
    .platform = &platform,
    .devices = &devices,
    .terms = &terms_riscv,
    .evidence = evidence,
    .entry = ENTRY_AS_LD,
};
