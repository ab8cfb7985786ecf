// The RP2350's reset controller. Most peripherals are held in reset until a program releases them,
// and forgetting that is the commonest slip.
#include "apps/machines/pico2/rp2350.h"

enum { ALL_BLOCKS = 0x1fffffff };

// The boot ROM releases IO_BANK0, PADS_BANK0 and TIMER0, and some blocks for its own use.
enum { RELEASED_AT_BOOT = 0x128206c0 };

#define RESETS_REGISTERS(ONE, MANY)                                                                \
    ONE(RESET, 0, ALL_BLOCKS, ALL_BLOCKS & ~RELEASED_AT_BOOT, PLAIN)                               \
    ONE(RESET_DONE, 8, 0, 0, PLAIN)                                                                \
    ONE(WDSEL, 4, ALL_BLOCKS, 0, PLAIN)
REGISTERS(resets, RESETS_REGISTERS);

typedef struct Resettable {
    uint32_t base;
    uint8_t bit;
    const char *advice;
} Resettable;

#define RESETTABLE(base, bit)                                                                      \
    { base, bit, "is still held in reset, and does nothing: clear bit " #bit " of RESETS.RESET" }

// UART0 is not here: it is the console, which needs no set-up.
static const Resettable resettables[] = {
    RESETTABLE(0x400a0000, 0),  RESETTABLE(0x40090000, 4),  RESETTABLE(0x40098000, 5),
    RESETTABLE(0x40028000, 6),  RESETTABLE(0x40038000, 9),  RESETTABLE(0x50200000, 11),
    RESETTABLE(0x50300000, 12), RESETTABLE(0x50400000, 13), RESETTABLE(0x400a8000, 16),
    RESETTABLE(0x40080000, 18), RESETTABLE(0x40088000, 19), RESETTABLE(0x400b0000, 23),
    RESETTABLE(0x400b8000, 24), RESETTABLE(0x40078000, 27), {0},
};

// The block's entry, if its bit is one of `bits`.
static const Resettable *resettable_among(const Device *device, uint32_t bits) {
    for (const Resettable *block = resettables; block->base; block++) {
        if (block->base == device->base)
            return bits >> block->bit & 1 ? block : NULL;
    }
    return NULL;
}

typedef struct Resets {
    uint32_t words[resets_WORDS];
    uint64_t free_rows; // bit n: row n of the machine's table has been found not to be held
    uint32_t looks;     // at RESET_DONE, since the last store to RESET
} Resets;

bool rp2350_is_released(Guest *guest, const Access *access) {
    Resets *resets = state_of_row(guest, ROW_RESETS);
    uint64_t row = UINT64_C(1) << (access->device - guest->devices->table->rows);
    if (resets->free_rows & row)
        return true;
    const Resettable *held = resettable_among(access->device, resets->words[RESET]);
    if (held)
        device_note_block(guest, access, held->advice);
    else
        resets->free_rows |= row;
    return !held;
}

static uint32_t value(const Guest *guest UNUSED, const Touch *touch) {
    return touch->id == RESET_DONE ? ALL_BLOCKS & ~touch->words[RESET] : stored_word(touch);
}

// A release takes no time, so a program that keeps looking waits for a block that is still held.
static void before_load(Guest *guest, const Touch *touch) {
    enum { ENDLESS = 100 };
    Resets *resets = touch->access->state;
    if (touch->id != RESET_DONE || resets->looks == ENDLESS)
        return;
    expect_same_if(guest, false);
    if (++resets->looks == ENDLESS)
        device_note(guest, touch->access,
                    "will not change until the block's bit is cleared in RESETS.RESET");
}

// A block starts afresh both when it is held and when it is released.
static void after_store(Guest *guest, const Touch *touch) {
    if (touch->id != RESET)
        return;
    Resets *resets = touch->access->state;
    resets->free_rows = resets->looks = 0;
    clock_now(guest);
    for (const Device *row = guest->devices->table->rows; row->model; row++) {
        if (resettable_among(row, touch->old ^ touch->stored) && row->model->reset)
            row->model->reset(guest, &(Unit){row, device_state(guest, row)});
    }
    rp2350_pins_rewire(guest);
    guest->resync = true;
}

const Block rp2350_resets = {BLOCK(resets, Resets), .value = value, .before_load = before_load,
                             .after_store = after_store};
