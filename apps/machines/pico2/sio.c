// The RP2350's single-cycle I/O block: the program's own hold on the pins, and the software
// interrupt. The second core does not run, so the registers that talk to it are not modelled.
#include "apps/machines/pico2/rp2350.h"

#include "apps/machines/peripherals/chip.h"

#define SIO_REGISTERS(ONE, MANY)                                                                   \
    ONE(GPIO_IN, 0x004, 0, 0, PLAIN)                                                               \
    ONE(GPIO_OUT_SET, 0x018, 0, 0, PLAIN)                                                          \
    ONE(GPIO_OUT_CLR, 0x020, 0, 0, PLAIN)                                                          \
    ONE(GPIO_OUT_XOR, 0x028, 0, 0, PLAIN)                                                          \
    ONE(GPIO_OUT, 0x010, ALL_BITS, 0, PLAIN)                                                       \
    ONE(GPIO_OE_SET, 0x038, 0, 0, PLAIN)                                                           \
    ONE(GPIO_OE_CLR, 0x040, 0, 0, PLAIN)                                                           \
    ONE(GPIO_OE_XOR, 0x048, 0, 0, PLAIN)                                                           \
    ONE(GPIO_OE, 0x030, ALL_BITS, 0, PLAIN)                                                        \
    ONE(CPUID, 0x000, 0, 0, PLAIN)                                                                 \
    ONE(RISCV_SOFTIRQ, 0x1a0, 0, 0, PLAIN)                                                         \
    ONE(MTIME_CTRL, 0x1a4, 0xf, 0xd, PLAIN)                                                        \
    ONE(SPINLOCK_ST, 0x05c, 0, 0, PLAIN)                                                           \
    MANY(SPINLOCK, "SPINLOCK%u", 0x100, 32, 4, 0, 0, LOAD_ACTS)                                    \
    ONE(GPIO_HI_IN, 0x008, 0, 0, NOT_MODELLED)                                                     \
    ONE(GPIO_HI_OUT, 0x014, 0, 0, NOT_MODELLED)                                                    \
    ONE(GPIO_HI_OUT_SET, 0x01c, 0, 0, NOT_MODELLED)                                                \
    ONE(GPIO_HI_OUT_CLR, 0x024, 0, 0, NOT_MODELLED)                                                \
    ONE(GPIO_HI_OUT_XOR, 0x02c, 0, 0, NOT_MODELLED)                                                \
    ONE(GPIO_HI_OE, 0x034, 0, 0, NOT_MODELLED)                                                     \
    ONE(GPIO_HI_OE_SET, 0x03c, 0, 0, NOT_MODELLED)                                                 \
    ONE(GPIO_HI_OE_CLR, 0x044, 0, 0, NOT_MODELLED)                                                 \
    ONE(GPIO_HI_OE_XOR, 0x04c, 0, 0, NOT_MODELLED)                                                 \
    ONE(FIFO_ST, 0x050, 0, 0, NOT_MODELLED)                                                        \
    ONE(FIFO_WR, 0x054, 0, 0, NOT_MODELLED)                                                        \
    ONE(FIFO_RD, 0x058, 0, 0, NOT_MODELLED)
REGISTERS(sio, SIO_REGISTERS);

enum { SOFTIRQ_SET = 1, SOFTIRQ_CLEAR = 1 << 8, MTIME_AT_FULL_SPEED = 2 };

static uint32_t value(const Guest *guest, const Touch *touch) {
    switch (touch->id) {
    case GPIO_IN: return rp2350_pins_in(guest);
    case RISCV_SOFTIRQ: return guest->csr.machine.pending & MIP_SOFTWARE ? SOFTIRQ_SET : 0;
    case SPINLOCK: return ~touch->words[SPINLOCK_ST] & 1u << touch->index;
    default: return stored_word(touch);
    }
}

static void before_load(Guest *guest, const Touch *touch) {
    if (touch->id == GPIO_IN)
        rp2350_pins_look(guest, touch->access);
}

static void after_load(Guest *guest UNUSED, const Touch *touch) {
    touch->words[SPINLOCK_ST] |= 1u << touch->index;
}

// Applies a store to GPIO_OUT or GPIO_OE, or to one of the three registers listed before it.
static void change_bits(uint32_t *word, unsigned places_before, uint32_t bits) {
    enum { XOR = 1, CLR, SET };
    if (places_before == SET)
        *word |= bits;
    else if (places_before == CLR)
        *word &= ~bits;
    else if (places_before == XOR)
        *word ^= bits;
}

static void set_software_interrupt(Guest *guest, uint32_t stored) {
    if (stored & SOFTIRQ_SET)
        guest->csr.machine.pending |= MIP_SOFTWARE;
    else if (stored & SOFTIRQ_CLEAR)
        guest->csr.machine.pending &= ~MIP_SOFTWARE;
}

static void after_store(Guest *guest, const Touch *touch) {
    uint32_t *words = touch->words;
    unsigned id = touch->id;
    if (id >= GPIO_OUT_SET && id <= GPIO_OE) {
        unsigned target = id <= GPIO_OUT ? GPIO_OUT : GPIO_OE;
        if (target == GPIO_OE && id != GPIO_OE_CLR)
            chip_check_outputs(guest, touch->access);
        change_bits(&words[target], target - id, touch->stored);
        rp2350_pins_from_sio(guest, words[GPIO_OE], words[GPIO_OUT]);
    } else if (id == RISCV_SOFTIRQ) {
        set_software_interrupt(guest, touch->stored);
    } else if (id == SPINLOCK) {
        words[SPINLOCK_ST] &= ~(1u << touch->index);
    } else if (id == MTIME_CTRL && touch->stored & MTIME_AT_FULL_SPEED) {
        device_note(guest, touch->access, "cannot speed MTIME up here: it counts microseconds");
    }
}

const Block rp2350_sio = {BLOCK(sio, uint32_t[sio_WORDS]), .value = value,
                          .before_load = before_load, .after_load = after_load,
                          .after_store = after_store};
