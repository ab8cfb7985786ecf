// Hazard3's interrupt controller, which is six CSRs. Four are arrays with an entry for each line:
// enabled, pending, forced and priority. Each shows 16 bits of its array in its top half, through a
// window that the low bits of the same instruction's operand choose. meinext gives the most urgent
// line, and meicontext keeps a stack of priorities so that only a more urgent line interrupts a
// handler.
#include "apps/machines/pico2/rp2350.h"

#include "apps/machines/peripherals/chip.h"

enum { MEIEA = 0xbe0, MEIPA, MEIFA, MEIPRA, MEINEXT, MEICONTEXT, MSLEEP = 0xbf0 };
enum { LINES = 52, WINDOW_SHIFT = 16, WINDOW_INDEX = 0x1f, PRIORITY_WINDOWS = LINES / 4 };

#define NO_LINE 0x80000000u // in meinext
enum { UPDATE = 1, LINE_SHIFT = 2 };

// meicontext. A line interrupts if its priority is at least PREEMPT; meinext shows those of at
// least the PREEMPT before, which is in the next byte up.
enum { PREEMPT_SHIFT = 16, EARLIER_SHIFT = 24, NO_PREEMPTION = 16 };
enum { PREEMPT_BITS = 0x1f << PREEMPT_SHIFT, IN_NO_LINE = 1 << 15, CURRENT_SHIFT = 4 };
enum { CURRENT_BITS = IN_NO_LINE | 0x1ff << CURRENT_SHIFT };
enum { MRET_POPS = 1, CLEAR_TIMER_AND_SOFTWARE = 2, SOFTWARE_SAVE = 4, TIMER_SAVE = 8 };
#define EARLIER_BITS 0xff000000u

typedef struct Controller {
    uint64_t enabled, forced, lines;
    uint16_t priorities[PRIORITY_WINDOWS]; // four bits a line
    uint32_t context, sleep;
} Controller;

static void reset(Guest *guest UNUSED, const Unit *unit) {
    ((Controller *)unit->state)->context = IN_NO_LINE;
}

const DeviceModel hazard3_controller = {.state_size = sizeof(Controller), .reset = reset};

// NULL if memory is full.
static Controller *controller_of(const Guest *guest) {
    return devices_create((Guest *)guest) ? state_of_row(guest, ROW_CONTROLLER) : NULL;
}

static unsigned priority_of(const Controller *controller, unsigned line) {
    return controller->priorities[line / 4] >> 4 * (line % 4) & 0xf;
}

// The enabled, pending line of the highest priority that is at least `floor`; or LINES.
static unsigned most_urgent(const Controller *controller, unsigned floor) {
    unsigned best = LINES;
    uint64_t left = (controller->lines | controller->forced) & controller->enabled;
    for (; left; left &= left - 1) {
        unsigned line = (unsigned)__builtin_ctzll(left);
        if (priority_of(controller, line) >= floor) {
            best = line;
            floor = priority_of(controller, line) + 1;
        }
    }
    return best;
}

static unsigned next_line(const Controller *controller) {
    return most_urgent(controller, controller->context >> EARLIER_SHIFT & 0xf);
}

// From now on, only a line that is more urgent than this one interrupts.
static void raise_preemption(Controller *controller, unsigned line) {
    uint32_t level = line < LINES ? priority_of(controller, line) + 1 : NO_PREEMPTION;
    controller->context = (controller->context & ~PREEMPT_BITS) | level << PREEMPT_SHIFT;
}

bool hazard3_interrupts(Guest *guest, Outlook *outlook) {
    Controller *controller = controller_of(guest);
    controller->lines = controller->enabled ? chip_lines(guest, outlook) : bench_of(guest)->lines;
    return most_urgent(controller, (controller->context & PREEMPT_BITS) >> PREEMPT_SHIFT) < LINES;
}

const char *hazard3_why_unheard(const Guest *guest, unsigned line) {
    return controller_of(guest)->enabled >> line & 1 ? "set bit 11 of mie"
                                                     : "enable its line in the CSR meiea, 0xbe0";
}

void hazard3_entered_trap(Guest *guest, uint32_t mcause) {
    enum { EXTERNAL = 11 };
    Controller *controller = controller_of(guest);
    if (!controller)
        return;
    uint32_t context = controller->context;
    if (mcause != (1u << 31 | EXTERNAL)) {
        controller->context &= ~MRET_POPS;
        return;
    }
    uint32_t earlier = (context >> EARLIER_SHIFT & 0xf) << 4 | (context >> PREEMPT_SHIFT & 0xf);
    controller->context = (context & ~EARLIER_BITS) | earlier << EARLIER_SHIFT | MRET_POPS;
    raise_preemption(controller, next_line(controller));
}

void hazard3_left_trap(Guest *guest) {
    Controller *controller = controller_of(guest);
    if (!controller || !(controller->context & MRET_POPS))
        return;
    uint32_t earlier = controller->context >> EARLIER_SHIFT;
    controller->context = (controller->context & CURRENT_BITS) | (earlier >> 4) << EARLIER_SHIFT |
                          (earlier & 0xf) << PREEMPT_SHIFT;
}

// The CSRs

static uint32_t window_of(uint64_t array, unsigned window) {
    return window < 4 ? (uint32_t)(array >> 16 * window) << WINDOW_SHIFT : 0;
}

static void set_window(uint64_t *array, unsigned window, uint32_t value) {
    if (window >= 4)
        return;
    uint64_t mask = UINT64_C(0xffff) << 16 * window & ((UINT64_C(1) << LINES) - 1);
    *array = (*array & ~mask) | ((uint64_t)(value >> WINDOW_SHIFT) << 16 * window & mask);
}

static uint32_t context_value(const Guest *guest, const Controller *controller, uint32_t operand) {
    uint32_t enabled = operand & CLEAR_TIMER_AND_SOFTWARE ? guest->csr.machine.enabled : 0;
    return controller->context | (enabled & MIP_TIMER ? TIMER_SAVE : 0) |
           (enabled & MIP_SOFTWARE ? SOFTWARE_SAVE : 0);
}

bool hazard3_peek_csr(const Guest *guest, uint32_t number, uint32_t operand, uint32_t *value) {
    bool is_ours = (number >= MEIEA && number <= MEICONTEXT) || number == MSLEEP;
    const Controller *controller = is_ours ? controller_of(guest) : NULL;
    if (!controller)
        return false;
    unsigned window = operand & WINDOW_INDEX, next = next_line(controller);
    if (number == MEIEA)
        *value = window_of(controller->enabled, window);
    else if (number == MEIPA)
        *value = window_of(controller->lines | controller->forced, window);
    else if (number == MEIFA)
        *value = window_of(controller->forced, window);
    else if (number == MEIPRA)
        *value = window < PRIORITY_WINDOWS
                     ? (uint32_t)controller->priorities[window] << WINDOW_SHIFT
                     : 0;
    else if (number == MEINEXT)
        *value = next < LINES ? next << LINE_SHIFT : NO_LINE;
    else
        *value = number == MSLEEP ? controller->sleep : context_value(guest, controller, operand);
    return true;
}

static void begin_next_line(Controller *controller) {
    unsigned line = next_line(controller);
    controller->context &= ~CURRENT_BITS;
    controller->context |= line < LINES ? line << CURRENT_SHIFT : IN_NO_LINE;
    controller->forced &= ~(UINT64_C(1) << line);
    raise_preemption(controller, line);
}

static void set_context(Guest *guest, Controller *controller, uint32_t value) {
    uint32_t *enabled = &guest->csr.machine.enabled;
    controller->context = value & (EARLIER_BITS | PREEMPT_BITS | CURRENT_BITS | MRET_POPS);
    *enabled |= (value & TIMER_SAVE ? MIP_TIMER : 0) | (value & SOFTWARE_SAVE ? MIP_SOFTWARE : 0);
    if (value & CLEAR_TIMER_AND_SOFTWARE)
        *enabled &= ~(MIP_TIMER | MIP_SOFTWARE);
}

void hazard3_write_csr(Guest *guest, uint32_t number, uint32_t operand, uint32_t value) {
    Controller *controller = controller_of(guest);
    unsigned window = operand & WINDOW_INDEX;
    if (number == MEIEA)
        set_window(&controller->enabled, window, value);
    else if (number == MEIFA)
        set_window(&controller->forced, window, value);
    else if (number == MEIPRA && window < PRIORITY_WINDOWS)
        controller->priorities[window] = (uint16_t)(value >> WINDOW_SHIFT);
    else if (number == MEINEXT && value & UPDATE)
        begin_next_line(controller);
    else if (number == MEICONTEXT)
        set_context(guest, controller, value);
    else if (number == MSLEEP)
        controller->sleep = value & 7;
    bench_of(guest)->eager = true; // a program may poll meipa with interrupts off
    guest->resync = true;
}
