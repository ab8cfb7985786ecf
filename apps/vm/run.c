// The run loop: hands out fuel to whichever engine suits, and looks at the world in between.
#include "apps/vm/engine.h"
#include "apps/vm/trap.h"
#include "kernel/lib/bytes.h"

// How many instructions may pass before `preempt` is noticed.
enum { REFUEL = BY_RAM(8192, 16384, 131072) };

static void burn(Guest *guest, uint32_t fuel) {
    if (guest->observers || needs_stepping(guest) || fuel < LONGEST_BLOCK)
        step_many(guest, fuel);
    else if (guest->engine != ENGINE_TRANSLATE || !translate(guest, fuel))
        interpret(guest, MIN_OF(fuel, REFUEL / 4u));
}

static void run_a_while(Guest *guest) {
    if (guest->instructions >= guest->stop_at) {
        guest->stop = STOP_STEPS;
        return;
    }
    guest->resync = false;
    uint32_t fuel = trap_poll(guest);
    if (!guest->stop)
        burn(guest, MIN_OF(guest->stop_at - guest->instructions, MIN_OF(fuel, (uint32_t)REFUEL)));
    if (!guest->stop && guest->preempt && guest->instructions < guest->stop_at) {
        guest->preempt = false;
        guest->stop = STOP_SLICE;
    }
}

void guest_run(void *argument) {
    Guest *guest = argument;
    if (!guest_has_ended(guest))
        guest->stop = STOP_NONE;
    while (!guest->stop)
        run_a_while(guest);
    services_flush(guest);
}
