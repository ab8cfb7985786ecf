// The passing of the devices' time. Between instructions the engine asks the devices what they
// expect next, and runs no further than that; wfi skips or sleeps until then.
#include "apps/machines/devices/device.h"

#include "apps/vm/port.h"
#include "kernel/lib/bytes.h"

// The real clock costs a trip out of the sandbox, so a running guest looks at it about this often.
enum { LOOK_US = 100, MIN_STRIDE = 64, MAX_STRIDE = 1 << 18 };

// How long wfi sleeps between looks at inputs that cannot wake it.
enum { PERSON_NAP_US = 10000, PINS_NAP_US = 1000 };

void devices_halt(Guest *guest, int32_t exit_code) {
    guest->stop = STOP_EXIT;
    guest->exit_code = exit_code;
    guest->ran_off_end = exit_code == 0;
}

static void list_units_to_update(Devices *devices) {
    const Unit **end = devices->to_update, *unit = devices->units;
    for (uint64_t touched = devices->bench.touched; touched; touched >>= 1, unit++)
        if (touched & 1 && unit->device->model->update)
            *end++ = unit;
    *end = NULL;
    devices->must_relist = false;
}

// What most programs have no need of.
static __attribute__((noinline)) void update_bench(Guest *guest, Outlook *outlook) {
    if (guest->devices->must_relist)
        list_units_to_update(guest->devices);
    script_update(guest, outlook);
    if (bench_of(guest)->tty.listening)
        tty_update(guest, outlook);
    pins_update(guest, outlook);
}

void devices_update(Guest *guest, Outlook *outlook) {
    *outlook = (Outlook){.step = CLOCK_NEVER, .tick = CLOCK_NEVER};
    Devices *devices = guest->devices;
    if (!devices)
        return;
    if (devices->must_relist | (uintptr_t)devices->log | devices->script.size |
        devices->bench.tty.listening | devices->bench.pins.watched)
        update_bench(guest, outlook);
    for (const Unit **unit = devices->to_update; *unit; unit++)
        (*unit)->device->model->update(guest, *unit, outlook);
    const DeviceTable *table = devices->table;
    if (table->interrupts ? table->interrupts(guest, outlook) : devices->bench.lines != 0)
        guest->csr.machine.pending |= MIP_EXTERNAL;
    else
        guest->csr.machine.pending &= ~MIP_EXTERNAL;
    // A chip's own pins are live once they are in use, whatever the board wires to other machines.
    if (outlook->live)
        outlook->live &=
            guest->csr.live_inputs | (devices->bench.used & USES_REAL_PERIPHERALS ? LIVE_PINS : 0);
}

// Cuts a budget to the stride: how many instructions take about LOOK_US. Engines and boards differ
// in speed a thousandfold, so this is measured as the guest runs.
static __attribute__((noinline)) uint32_t within_stride(Guest *guest, uint32_t budget) {
    clock_now(guest);
    Devices *devices = guest->devices;
    devices->stride = MAX_OF(devices->stride, (uint32_t)MIN_STRIDE);
    if (guest->instructions - devices->looked_at_step >= devices->stride) {
        uint64_t elapsed = clock_peek(guest) - devices->looked_at_tick;
        uint32_t wanted = LOOK_US * clock_ticks_per_us(guest);
        if (elapsed < wanted / 2 && devices->stride < MAX_STRIDE)
            devices->stride *= 2;
        else if (elapsed > 2 * wanted && devices->stride > MIN_STRIDE)
            devices->stride /= 2;
    }
    devices->looked_at_step = guest->instructions;
    devices->looked_at_tick = clock_peek(guest);
    return MIN_OF(budget, devices->stride);
}

uint32_t devices_budget(Guest *guest, const Outlook *outlook) {
    uint64_t steps = outlook->step - clock_steps(guest);
    uint32_t budget = steps >> 32 ? UINT32_MAX : MAX_OF((uint32_t)steps, 1u);
    bool by_real_clock = outlook->tick != CLOCK_NEVER || outlook->live & LIVE_PINS;
    return by_real_clock ? within_stride(guest, budget) : budget;
}

static uint64_t sleep_length_us(const Guest *guest, const Outlook *outlook) {
    uint64_t length = CLOCK_NEVER;
    if (outlook->live)
        length = outlook->live & LIVE_PINS ? PINS_NAP_US : PERSON_NAP_US;
    if (outlook->tick == CLOCK_NEVER)
        return length;
    uint64_t ticks = outlook->tick - MIN_OF(outlook->tick, clock_peek(guest));
    return MIN_OF(length, ticks / clock_ticks_per_us(guest));
}

void devices_wait(Guest *guest, const Outlook *outlook) {
    if (outlook->step != CLOCK_NEVER) {
        guest->csr.clock.skipped += outlook->step - clock_steps(guest);
        return;
    }
    uint64_t length = sleep_length_us(guest, outlook);
    if (length == CLOCK_NEVER && !outlook->key) {
        devices_halt(guest, 0);
        return;
    }
    guest->wake_at_us = length == CLOCK_NEVER ? CLOCK_NEVER : port_time_us() + length;
    guest->wake_on_input = outlook->key;
    guest->stop = STOP_SLEEP;
}
