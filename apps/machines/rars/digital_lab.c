// RARS's Digital Lab Sim: two seven-segment digits, a hexadecimal keypad and a counter.
#include "apps/machines/devices/device.h"

// The first word holds the right digit, the left digit, the row to scan and the counter's switch.
#define LANE_DIGITS 0x0000ffffu
#define LANE_ROW 0x00ff0000u
#define LANE_COUNTER 0xff000000u

enum { KEY_CODE = 4, ROW_LINES = 0x0f, ROW_INTERRUPTS = 0xf0 };

// RARS's help says 30; it counts from 30 down to 0 and fires on the instruction after.
enum { COUNTER_STEPS = 31 };

static DigitalLab *lab_of(const Guest *guest) {
    return &registers_of(guest)->lab;
}

void digital_lab_key_changed(Guest *guest) {
    DigitalLab *lab = lab_of(guest);
    if (registers_of(guest)->keypad == KEYPAD_NONE) {
        lab->code = 0;
    } else if (lab->row & ROW_INTERRUPTS) {
        lab->key_unseen = true;
        hold_interrupt(guest, UTVAL_KEYPAD);
    }
}

// Moves the counter past now. True if it fired on the way.
static bool advance_counter(DigitalLab *lab, uint64_t now) {
    if (lab->counter_due > now)
        return false;
    uint64_t late = now - lab->counter_due;
    lab->counter_due = now + COUNTER_STEPS - (late < COUNTER_STEPS ? late : late % COUNTER_STEPS);
    return true;
}

void digital_lab_update(Guest *guest, Outlook *outlook) {
    DigitalLab *lab = lab_of(guest);
    if (lab->row & ROW_INTERRUPTS)
        outlook->live |= LIVE_PERSON;
    if (!lab->counter)
        return;
    if (advance_counter(lab, clock_steps(guest)))
        hold_interrupt(guest, UTVAL_COUNTER);
    if (!guest->csr.waiting || !guest->csr.held_timer)
        expect_step(outlook, lab->counter_due);
}

static void scan_row(Guest *guest, uint8_t row) {
    DigitalLab *lab = lab_of(guest);
    unsigned key = registers_of(guest)->keypad;
    bool in_row = key != KEYPAD_NONE && (row & ROW_LINES) == 1 << key / 4;
    registers_of(guest)->used |= USES_KEYPAD;
    lab->row = row;
    lab->code = in_row ? 0x10 << key % 4 | 1 << key / 4 : 0;
    lab->key_unseen = false;
}

static void show_digits(Guest *guest, uint16_t digits) {
    registers_of(guest)->used |= USES_DIGITS;
    if (digits != lab_of(guest)->digits)
        log_output(guest, SIGNAL_DIGITS, digits);
    lab_of(guest)->digits = digits;
}

static uint32_t peek_lab(const Guest *guest, uint32_t offset) {
    const DigitalLab *lab = lab_of(guest);
    if (offset == KEY_CODE)
        return lab->code;
    return lab->digits | (uint32_t)lab->row << 16 | (uint32_t)lab->counter << 24;
}

static void store_lab(Guest *guest, const Access *access) {
    DigitalLab *lab = lab_of(guest);
    uint32_t word = merged(peek_lab(guest, access->offset), access);
    if (access->offset == KEY_CODE) {
        lab->code = (uint8_t)word;
        return;
    }
    if (access->mask & LANE_DIGITS)
        show_digits(guest, (uint16_t)word);
    // RARS sees only the address of a store, so a word stored to the digits does no more.
    else if (access->mask & LANE_ROW)
        scan_row(guest, (uint8_t)(word >> 16));
    else if (access->mask & LANE_COUNTER) {
        lab->counter = (uint8_t)(word >> 24);
        lab->counter_due = clock_steps(guest) + COUNTER_STEPS;
    }
}

const Device digital_lab = {0x10, 8, true, 0, peek_lab, NULL, store_lab};
