// The names of the RP2350's programmable I/O. It has no model, and works only on a real Pico 2.
#include "apps/machines/pico2/rp2350.h"

#define PIO_REGISTERS(ONE, MANY)                                                                   \
    ONE(CTRL, 0x000, 0, 0, NOT_MODELLED)                                                           \
    ONE(FSTAT, 0x004, 0, 0, NOT_MODELLED)                                                          \
    ONE(FDEBUG, 0x008, 0, 0, NOT_MODELLED)                                                         \
    ONE(FLEVEL, 0x00c, 0, 0, NOT_MODELLED)                                                         \
    MANY(TXF, "TXF%u", 0x010, 4, 4, 0, 0, NOT_MODELLED)                                            \
    MANY(RXF, "RXF%u", 0x020, 4, 4, 0, 0, LOAD_ACTS)                                               \
    ONE(IRQ, 0x030, 0, 0, NOT_MODELLED)                                                            \
    ONE(IRQ_FORCE, 0x034, 0, 0, NOT_MODELLED)                                                      \
    ONE(INPUT_SYNC_BYPASS, 0x038, 0, 0, NOT_MODELLED)                                              \
    ONE(DBG_PADOUT, 0x03c, 0, 0, NOT_MODELLED)                                                     \
    ONE(DBG_PADOE, 0x040, 0, 0, NOT_MODELLED)                                                      \
    ONE(DBG_CFGINFO, 0x044, 0, 0, NOT_MODELLED)                                                    \
    MANY(INSTR_MEM, "INSTR_MEM%u", 0x048, 32, 4, 0, 0, NOT_MODELLED)                               \
    MANY(CLKDIV, "SM%u_CLKDIV", 0x0c8, 4, 0x18, 0, 0, NOT_MODELLED)                                \
    MANY(EXECCTRL, "SM%u_EXECCTRL", 0x0cc, 4, 0x18, 0, 0, NOT_MODELLED)                            \
    MANY(SHIFTCTRL, "SM%u_SHIFTCTRL", 0x0d0, 4, 0x18, 0, 0, NOT_MODELLED)                          \
    MANY(ADDR, "SM%u_ADDR", 0x0d4, 4, 0x18, 0, 0, NOT_MODELLED)                                    \
    MANY(INSTR, "SM%u_INSTR", 0x0d8, 4, 0x18, 0, 0, NOT_MODELLED)                                  \
    MANY(PINCTRL, "SM%u_PINCTRL", 0x0dc, 4, 0x18, 0, 0, NOT_MODELLED)                              \
    ONE(GPIOBASE, 0x168, 0, 0, NOT_MODELLED)                                                       \
    ONE(INTR, 0x16c, 0, 0, NOT_MODELLED)                                                           \
    MANY(INTE, "IRQ%u_INTE", 0x170, 2, 12, 0, 0, NOT_MODELLED)                                     \
    MANY(INTF, "IRQ%u_INTF", 0x174, 2, 12, 0, 0, NOT_MODELLED)                                     \
    MANY(INTS, "IRQ%u_INTS", 0x178, 2, 12, 0, 0, NOT_MODELLED)
REGISTERS(pio, PIO_REGISTERS);

static void explain(Guest *guest, Access *access) {
    device_note_block(guest, access, "is not modelled: it works only on a real Pico 2");
}

static uint32_t load(Guest *guest, Access *access) {
    explain(guest, access);
    return 0;
}

const Block rp2350_pio = {.model = {.state_size = sizeof(uint32_t[pio_WORDS]),
                                    .peek = block_peek,
                                    .load = load,
                                    .store = explain,
                                    .names = DEVICE_NAMES(pio_names)},
                          .registers = pio_registers};
