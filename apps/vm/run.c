// The run loop: hands out fuel to whichever engine suits, and looks at the world in between.
#include "apps/vm/clock.h"
#include "apps/vm/engine.h"
#include "apps/vm/tallies.h"
#include "apps/vm/trap.h"
#include "kernel/facts.h"
#include "kernel/lib/bytes.h"

// Without a timer interrupt to end a time slice, it ends after this many instructions. Those
// that use devices take longer, and a person may be waiting to see the result.
enum { SLICE_INSTRUCTIONS = 1 << 19, DEVICE_SLICE_INSTRUCTIONS = 1 << 17 };

// Tallies have 32 bits until they are settled.
enum { UNSETTLED_INSTRUCTIONS = 1 << 30 };

// Cached code is only right for the CSRs that it was decoded under. The debugger may also change
// those, so they are compared here and not where they are written.
static void check_decoded_mode(Guest *guest) {
    uint32_t mode = 2u * guest->csr.pmp.version + !csr_floats_work(&guest->csr);
    if (mode != guest->decoded_mode) {
        guest->decoded_mode = mode;
        guest_forget_code(guest);
    }
}

// Turns a pause, the step limit or the end of the time slice into a stop.
__attribute__((noinline)) static bool should_stop(Guest *guest) {
    if (guest->stop)
        return true;
    if (guest->pausing) {
        guest->pausing = false;
        guest->stop = STOP_OBSERVER;
    } else if (guest->instructions >= guest->stop_at) {
        guest->stop = STOP_STEPS;
    } else if (guest->preempt) {
        guest->preempt = false;
        guest->stop = STOP_SLICE;
    }
    return guest->stop;
}

static inline uint32_t poll(Guest *guest) {
    uint32_t fuel = journal_of(guest) ? journal_poll(guest) : trap_poll(guest);
    fuel = MIN_OF(fuel, (uint32_t)LIMIT_FUEL);
    check_decoded_mode(guest);
    return guest->stop || guest->pausing
               ? 0
               : (uint32_t)MIN_OF(guest->stop_at - guest->instructions, fuel);
}

uint32_t run_refuel(Guest *guest) {
    guest->resync = false;
    if ((guest->attention || guest->instructions >= guest->stop_at) && should_stop(guest))
        return 0;
    return poll(guest);
}

static void burn(Guest *guest, uint32_t fuel) {
    Observer *observer = guest->observers;
    if (guest->pc % 2)
        step_observed(guest, NULL);
    else if (observer && observer->run && !observer->next)
        observer->run(observer, guest, fuel);
    else if (observer)
        observe_all(guest, fuel);
    else if (guest->engine != ENGINE_TRANSLATE || !translate(guest, fuel))
        interpret(guest, MIN_OF(fuel, LIMIT_FUEL / 4u));
}

// A slice that is already over still gets some fuel, so that the guest always makes progress.
static void run_until_stop(Guest *guest) {
    uint32_t began = (uint32_t)guest->instructions;
    if (guest->stop || guest->instructions >= guest->stop_at) {
        should_stop(guest);
        return;
    }
    do {
        guest->resync = false;
        uint32_t fuel = poll(guest);
        if (fuel)
            burn(guest, fuel);
        uint32_t slice = guest->devices ? DEVICE_SLICE_INSTRUCTIONS : SLICE_INSTRUCTIONS;
        if (!BOARD_HAS_INTERRUPTS && (uint32_t)guest->instructions - began >= slice)
            guest->preempt = true;
    } while (!should_stop(guest));
}

void guest_run(void *argument) {
    Guest *guest = argument;
    if (!guest_has_ended(guest))
        guest->stop = STOP_NONE;
    clock_resume(guest);
    tallies_flow(guest->tallies, guest->pc, 1);
    run_until_stop(guest);
    tallies_flow(guest->tallies, guest->pc, -1);
    if (guest->tallies &&
        (uint32_t)guest->instructions - guest->tallies->settled_at > UNSETTLED_INSTRUCTIONS)
        tallies_settle(guest);
    services_flush(guest);
}
