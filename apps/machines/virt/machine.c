// The machine of QEMU's `virt` board, with one hart and no firmware of its own.
#include "apps/machines/peripherals/bare.h"
#include "apps/machines/peripherals/plic.h"
#include "apps/machines/virt/virt.h"

#define RAM 0x80000000u
enum { RAM_BYTES = 128 << 20, FINISHER = 0x00100000, PLIC = 0x0c000000, UART0 = 0x10000000 };
enum { FLASH = 0x20000000, FE310_GPIO = 0x10012000 };

static const MemoryMap map = {
    .regions = {{RAM, RAM_BYTES, "RAM", REGION_RAM}},
    .text = RAM,
    .data = RAM,
    .heap = RAM,
    .sp = RAM + RAM_BYTES,
    .mixed = true,
};

// The low half of a word stored here says how the program ends, and the high half is its status.
static void finish(Guest *guest, Access *access) {
    enum { FAIL = 0x3333, PASS = 0x5555, RESTART = 0x7777 };
    uint32_t command = access->value & 0xffff;
    if (command == RESTART)
        access->refusal = "this restarts the machine, which is not modelled; use `run` again";
    else if (command == PASS || command == FAIL)
        devices_halt(guest, command == FAIL ? (int32_t)(access->value >> 16) : 0);
}

static const DeviceModel finisher = {.store = finish};

static const Device rows[] = {
    {"UART0", UART0, 8, &virt_uart, .line = 10},
    CLINT_ROWS(0x02000000),
    BLOCK_ROW("PLIC", PLIC, 0x600000, plic_block, .config = NULL),
    {"FINISHER", FINISHER, 4, &finisher, .config = NULL},
    NAMED_ROW("CLINT", 0x02000000, 0x10000),
    NAMED_ROW("RTC", 0x00101000, 0x1000),
    NAMED_ROW("VIRTIO", 0x10001000, 0x8000),
    NAMED_ROW("FW_CFG", 0x10100000, 0x18),
    NAMED_ROW("FLASH", FLASH, 0x4000000),
    NAMED_ROW("PCIE", 0x30000000, 0x10000000),
    {0},
};

static const DeviceTable devices = {
    .rows = rows, .mtime_hz = 10000000, .interrupts = plic_interrupts, .ended = plic_explain};

// QEMU has S-mode, so a program does not expect its CSRs or sret to trap. Bits 8 and 9 of a CSR's
// number, and of the top twelve bits of sret, give the mode that it belongs to.
static const char *left_out(uint32_t word) {
    enum { SYSTEM = 0x73, SUPERVISOR = 1 };
    bool is_supervisors = (word & 0x7f) == SYSTEM && (word >> 28 & 3) == SUPERVISOR;
    return is_supervisors ? "it belongs to S-mode, and rvbox has only M-mode and U-mode" : NULL;
}

static const Platform platform = {
    .ticks_per_us = 1,
    .first_mip = MIP_TIMER,
    .handler_takes_ecall = true,
    .time_is_mtime = true,
    .allows_misaligned = true,
    .has_pmp = true,
    .left_out = left_out,
};

static const Evidence evidence[] = {
    STORES_TO(WEIGHT_WITH_A_HINT, UART0, UART0 + 7, "the UART of QEMU's virt board"),
    STORES_TO(WEIGHT_SURE, FINISHER, FINISHER, "the register that turns QEMU's virt board off"),
    {EVIDENCE_ENTRY, WEIGHT_SURE, RAM, RAM + RAM_BYTES - 1,
     .means = "is linked for the RAM of QEMU's virt board"},
    SIGN(ADDRESS, WEIGHT_HINT, UART0, UART0, NULL),
    // An array at the UART's address reaches past its eight registers.
    SIGN(STORE, -WEIGHT_SURE, UART0 + 8, UART0 + 0xff, NULL),
    SIGN(LOAD, -WEIGHT_SURE, UART0 + 8, UART0 + 0xff, NULL),
    // The FE310 has its RAM at the same address, and its watchdog where the UART is.
    SIGN(ADDRESS, -2 * WEIGHT_SURE, FE310_GPIO, FE310_GPIO, NULL),
    SIGN(ENTRY, WEIGHT_AGAINST, FLASH, RAM - 1, NULL),
    BARE_METAL_EVIDENCE,
    {0},
};

const Machine machine_virt = {
    .name = "virt",
    .summary = "bare metal on QEMU's virt board",
    .dialect = "gnu",
    .maps = (const MemoryMap *const[]){&map, NULL},
    .platform = &platform,
    .devices = &devices,
    .terms = &terms_riscv,
    .evidence = evidence,
    .entry = ENTRY_AS_LD,
};
