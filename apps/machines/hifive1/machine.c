// The machine of SiFive's HiFive1 Rev B: the FE310-G002 and its flash.
#include "apps/machines/hifive1/fe310.h"
#include "apps/machines/peripherals/bare.h"
#include "apps/machines/peripherals/chip.h"
#include "apps/machines/peripherals/plic.h"
#include "apps/machines/peripherals/serial.h"

#define RAM 0x80000000u
enum { RAM_BYTES = 16 << 10, FLASH = 0x20000000, FLASH_BYTES = 16 << 20 };
enum { AFTER_BOOT_LOADER = FLASH + 0x10000, GPIO = 0x10012000, UART0 = 0x10013000 };

static const MemoryMap map = {
    .regions = {{FLASH, FLASH_BYTES, "flash", REGION_READ | REGION_EXECUTE},
                {RAM, RAM_BYTES, "RAM", REGION_RAM},
                {0x08000000, 8 << 10, "ITIM", REGION_RAM}},
    .text = AFTER_BOOT_LOADER,
    .data = RAM,
    .heap = RAM,
    .sp = RAM + RAM_BYTES,
    .mixed = true,
};

static const Fe310Pwm pwm0 = {8, {0, 1, 2, 3}};
static const Fe310Pwm pwm1 = {16, {20, 19, 21, 22}};
static const Fe310Pwm pwm2 = {16, {10, 11, 12, 13}};

// The HiFive1 itself has no room for these models, and has the real peripherals.
#define OPTIONAL_ROW(name, base, block, ...)                                                       \
    { name, base, 0x1000, BOARD_HAS_OTHER_CHIPS ? &(block).model : &device_unmodelled, __VA_ARGS__ }

// The PWMs come before GPIO, so that GPIO's update sees the edges that theirs make.
static const Device rows[] = {
    OPTIONAL_ROW("PWM0", 0x10015000, fe310_pwm, &pwm0, .line = 40),
    OPTIONAL_ROW("PWM1", 0x10025000, fe310_pwm, &pwm1, .line = 44),
    OPTIONAL_ROW("PWM2", 0x10035000, fe310_pwm, &pwm2, .line = 48),
    BLOCK_ROW("GPIO", GPIO, 0x1000, fe310_gpio, .line = 8),
    CLINT_ROWS(0x02000000),
    BLOCK_ROW("UART0", UART0, 0x1000, fe310_uart, &serial_console, .line = 3),
    BLOCK_ROW("UART1", 0x10023000, 0x1000, fe310_uart, .line = 4),
    BLOCK_ROW("PLIC", 0x0c000000, 0x4000000, plic_block, .config = NULL),
    OPTIONAL_ROW("SPI1", 0x10024000, fe310_spi, .line = 6),
    OPTIONAL_ROW("I2C0", 0x10016000, fe310_i2c, .line = 52),
    BLOCK_ROW("PRCI", 0x10008000, 0x1000, fe310_prci, .config = NULL),
    BLOCK_ROW("AON", 0x10000000, 0x1000, fe310_aon, .line = 2),
    OPTIONAL_ROW("QSPI0", 0x10014000, fe310_spi, .line = 5),
    NAMED_ROW("SPI2", 0x10034000, 0x1000), // it has no pins on this chip's package
    NAMED_ROW("OTP", 0x10010000, 0x1000),
    NAMED_ROW("CLINT", 0x02000000, 0x10000),
    {0},
};

static bool gate(Guest *guest, Access *access) {
    return chip_gate(guest, access, access->device->model == &fe310_gpio.model);
}

static void explain(Guest *guest) {
    fe310_gpio_explain(guest);
    plic_explain(guest);
}

static const DeviceTable devices = {.rows = rows,
                                    .parts = {.chip_pins = true},
                                    .mtime_hz = 32768,
                                    .gate = BOARD_HAS_PERIPHERALS ? gate : NULL,
                                    .interrupts = plic_interrupts,
                                    .ended = BOARD_HAS_OTHER_CHIPS ? explain : NULL};

static const Platform platform = {
    .ticks_per_us = 1,
    .first_mip = MIP_TIMER,
    .handler_takes_ecall = true,
    .time_is_mtime = true,
    .has_pmp = true,
};

static const Evidence evidence[] = {
    SIGN(ADDRESS, WEIGHT_WITH_A_HINT, GPIO, GPIO + 0x40, "uses the address of the FE310's GPIO"),
    STORES_TO(WEIGHT_WITH_A_HINT, UART0, UART0 + 0x18, "the FE310's UART"),
    {EVIDENCE_ENTRY, WEIGHT_SURE, AFTER_BOOT_LOADER, FLASH + FLASH_BYTES - 1,
     .means = "is linked for the HiFive1's flash"},
    BARE_METAL_EVIDENCE,
    {0},
};

const Machine machine_hifive1 = {
    .name = "hifive1",
    .summary = "bare metal on the HiFive1's FE310",
    .dialect = "gnu",
    .maps = (const MemoryMap *const[]){&map, NULL},
    .platform = &platform,
    .devices = &devices,
    .terms = &terms_riscv,
    .evidence = evidence,
    .entry = ENTRY_AS_LD,
};
