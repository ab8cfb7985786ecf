// RARS's Digital Lab Sim: two seven-segment digits, a hexadecimal keypad and a counter.
#include "apps/machines/rars/rars.h"

// The first word holds the right digit, the left digit, the row to scan and the counter's switch.
#define LANE_DIGITS 0x0000ffffu
#define LANE_ROW 0x00ff0000u
#define LANE_COUNTER 0xff000000u

enum { KEY_CODE = 4, ROW_LINES = 0x0f, ROW_INTERRUPTS = 0xf0 };

// RARS's help says 30; it counts from 30 down to 0 and fires on the instruction after.
enum { COUNTER_STEPS = 31 };

typedef struct DigitalLab {
    uint64_t counter_due; // on clock_steps
    uint8_t row, counter, code;
} DigitalLab;

void digital_lab_key_changed(Guest *guest) {
    DigitalLab *lab = device_state_of(guest, &rars_digital_lab);
    if (bench_of(guest)->keypad == KEYPAD_NONE) {
        lab->code = 0;
    } else if (lab->row & ROW_INTERRUPTS) {
        device_set_line(guest, LINE_KEYPAD, true); // until the next scan
        rars_interrupt(guest, UTVAL_KEYPAD);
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

static void update(Guest *guest, const Unit *unit, Outlook *outlook) {
    DigitalLab *lab = unit->state;
    if (lab->row & ROW_INTERRUPTS)
        outlook->live |= LIVE_PERSON;
    if (!lab->counter)
        return;
    if (advance_counter(lab, clock_steps(guest)))
        rars_interrupt(guest, UTVAL_COUNTER);
    if (!guest->csr.waiting || !guest->csr.held_timer)
        expect_step(outlook, lab->counter_due);
}

static void scan_row(Guest *guest, DigitalLab *lab, uint8_t row) {
    unsigned key = bench_of(guest)->keypad;
    bool in_row = key != KEYPAD_NONE && (row & ROW_LINES) == 1 << key / 4;
    bench_of(guest)->used |= USES_KEYPAD;
    lab->row = row;
    lab->code = in_row ? 0x10 << key % 4 | 1 << key / 4 : 0;
    device_set_line(guest, LINE_KEYPAD, false);
}

static uint32_t peek(const Guest *guest, const Access *access) {
    const DigitalLab *lab = access->state;
    if (access->offset == KEY_CODE)
        return lab->code;
    return get_le16(bench_of(guest)->digits) | (uint32_t)lab->row << 16 |
           (uint32_t)lab->counter << 24;
}

// RARS sees only the first address of a store, so a word stored to the digits does no more.
static void store(Guest *guest, Access *access) {
    DigitalLab *lab = access->state;
    uint32_t word = merged(peek(guest, access), access);
    if (access->offset == KEY_CODE) {
        lab->code = (uint8_t)word;
    } else if (access->mask & LANE_DIGITS) {
        bench_set_digits(guest, 0, word & LANE_DIGITS);
    } else if (access->mask & LANE_ROW) {
        scan_row(guest, lab, (uint8_t)(word >> 16));
    } else if (access->mask & LANE_COUNTER) {
        lab->counter = (uint8_t)(word >> 24);
        lab->counter_due = clock_steps(guest) + COUNTER_STEPS;
        bench_of(guest)->eager = true;
    }
}

const DeviceModel rars_digital_lab = {
    .state_size = sizeof(DigitalLab), .peek = peek, .store = store, .update = update};
