// The run loop: hands out fuel to whichever engine suits, and looks at the world in between.
#include "apps/vm/clock.h"
#include "apps/vm/engine.h"
#include "apps/vm/tallies.h"
#include "apps/vm/trap.h"
#include "kernel/facts.h"
#include "kernel/lib/bytes.h"

// Without a timer interrupt to end a time slice, it ends after this many instructions.
enum { SLICE_INSTRUCTIONS = 1 << 19 };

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

static void burn(Guest *guest, uint32_t fuel) {
    Observer *observer = guest->observers;
    check_decoded_mode(guest);
    if (guest->pc % 2)
        step_observed(guest, NULL);
    else if (observer && observer->run && !observer->next)
        observer->run(observer, guest, fuel);
    else if (observer)
        observe_all(guest, fuel);
    else if (guest->engine != ENGINE_TRANSLATE || !translate(guest, fuel))
        interpret(guest, MIN_OF(fuel, LIMIT_FUEL / 4u));
}

static void run_a_while(Guest *guest) {
    if (guest->instructions >= guest->stop_at) {
        guest->stop = STOP_STEPS;
        return;
    }
    guest->resync = false;
    uint32_t fuel = trap_poll(guest);
    fuel =
        (uint32_t)MIN_OF(guest->stop_at - guest->instructions, MIN_OF(fuel, (uint32_t)LIMIT_FUEL));
    if (!guest->stop && !guest->pausing)
        burn(guest, fuel);
    if (!guest->stop && guest->pausing) {
        guest->pausing = false;
        guest->stop = STOP_OBSERVER;
    }
    if (!guest->stop && guest->preempt && guest->instructions < guest->stop_at) {
        guest->preempt = false;
        guest->stop = STOP_SLICE;
    }
}

void guest_run(void *argument) {
    Guest *guest = argument;
    uint32_t began = (uint32_t)guest->instructions;
    if (!guest_has_ended(guest))
        guest->stop = STOP_NONE;
    clock_resume(guest);
    tallies_flow(guest->tallies, guest->pc, 1);
    while (!guest->stop) {
        if (!BOARD_HAS_INTERRUPTS && (uint32_t)guest->instructions - began >= SLICE_INSTRUCTIONS)
            guest->preempt = true;
        run_a_while(guest);
    }
    tallies_flow(guest->tallies, guest->pc, -1);
    if (guest->tallies &&
        (uint32_t)guest->instructions - guest->tallies->settled_at > UNSETTLED_INSTRUCTIONS)
        tallies_settle(guest);
    services_flush(guest);
}
