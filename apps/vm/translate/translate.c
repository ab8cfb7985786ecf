// The translator's dispatcher. Cold code is interpreted a block at a time, and an instruction that
// starts a block often enough becomes the head of a trace.
#include "apps/vm/translate/gates.h"
#include "kernel/lib/bytes.h"

enum {
    WARM_UP = 65536, // instructions: see is_worth_starting
    HOT = 16,
    // In a large program, coming back here after every cold block would cost more than translating
    // it. So after SAMPLED_FROM blocks it only samples: it interprets a stretch at a time. What a
    // trace leads to is probably hot too, so such a visit counts for more.
    SAMPLED_FROM = 512,
    SAMPLED_RUN = 4 * LONGEST_BLOCK,
    SAMPLED_BYTES = 256, // samples this close together count as one place
    EXIT_HEAT = 6,
    // The guest pays for translation by running instructions, and starts with CREDIT. A step costs
    // BOARD_TRANSLATION_COST when it is thrown away, and STEP_COST when it is made.
    STEP_COST = BOARD_TRANSLATION_COST / 8,
    CREDIT = 8192 * BOARD_TRANSLATION_COST,
    INTERPRETED_RUN = 1024, // instructions at a time, while nothing can be translated
};

// Bounds the time lost to code that keeps changing. The debugger may have turned the count back.
static bool has_credit(Translator *translator) {
    uint64_t now = translator->guest->instructions;
    translator->paid_until = MIN_OF(MAX_OF(translator->paid_until, now), now + 4 * CREDIT);
    return translator->paid_until < now + CREDIT;
}

static bool is_sampling(const Translator *translator) {
    return is_frugal(translator) || translator->cold_blocks > SAMPLED_FROM;
}

// A full cache keeps its traces for as long as a fair share of the run is in them. If the guest has
// moved on to other code, it is emptied.
static bool run_beside_full_cache(Translator *translator, uint32_t fuel) {
    Guest *guest = translator->guest;
    if (translator->patience < fuel)
        guest->traces.stamp--;
    else
        translator->patience -= fuel;
    return interpret_blocks(guest, fuel);
}

static bool run_and_record(Translator *translator, Exit from, Spot *spot) {
    Guest *guest = translator->guest;
    bool began_in_user_mode = guest->csr.user_mode;
    bool go_on = record_trace(translator, from);
    if (code_current(guest) && translator->trace.count) {
        spot->heat = 0;
        translator->paid_until += translator->trace.count * STEP_COST;
        // The trace belongs to the mode that it ran in, even if it ended with a trap or an mret.
        bool user_mode = guest->csr.user_mode;
        guest->csr.user_mode = began_in_user_mode;
        code_install(translator, from);
        if (translator->trace.was_cut_short &&
            is_sampling(translator)) // what follows is just as hot
            spot_for(translator, guest->pc)->heat = HOT;
        guest->csr.user_mode = user_mode;
    }
    return go_on;
}

// The interpreter cannot see where traces start, so in translated code it runs a block at a time.
static bool run_and_count(Translator *translator, bool from_trace, Spot *spot, uint32_t fuel) {
    Guest *guest = translator->guest;
    translator->cold_blocks += spot->heat == 0;
    spot->heat += from_trace && (is_frugal(translator) || is_sampling(translator)) ? EXIT_HEAT : 1;
    bool runs_on = is_sampling(translator) && !is_covered(translator, guest->pc);
    return interpret_blocks(guest, runs_on ? MIN_OF(fuel, (uint32_t)SAMPLED_RUN) : 0);
}

// No trace starts at pc. Answers as step_once does.
__attribute__((noinline)) static bool run_cold(Translator *translator, Exit from, uint32_t fuel) {
    Guest *guest = translator->guest;
    bool is_sample = is_sampling(translator) && !from.link && !is_covered(translator, guest->pc);
    Spot *spot = spot_for(translator, guest->pc);
    uint32_t stretch = MIN_OF(fuel, (uint32_t)INTERPRETED_RUN);
    if (is_sample && spot->heat < HOT)
        spot = spot_for(translator, guest->pc & -SAMPLED_BYTES);
    if (fuel < USUAL_TRACE)
        return interpret(guest, fuel);
    if (spot->heat < HOT && !translator->patience)
        return run_and_count(translator, from.link, spot, fuel);
    if (code_is_full(translator))
        return run_beside_full_cache(translator, stretch);
    if (!has_credit(translator) || !head_key(guest, guest->pc))
        return interpret_blocks(guest, stretch);
    guest->native.left = fuel;
    return run_and_record(translator, from, spot);
}

// A trace checks its fuel only where it starts, so it is given that much less.
static Exit run_trace(Translator *translator, const Head *head, uint32_t fuel, bool *go_on) {
    Guest *guest = translator->guest;
    uint32_t began = (uint32_t)guest->instructions;
    Exit exit = gate_run(translator, head->code, fuel - translator->longest, go_on);
    if (exit.link && translator->patience && translator->patience < 4 * CREDIT)
        translator->patience += ((uint32_t)guest->instructions - began) / 4;
    return exit;
}

// `*from` is the exit that led here, and then the one that this leaves by, if any.
static bool dispatch(Translator *translator, Exit *from, uint32_t fuel) {
    Guest *guest = translator->guest;
    Exit exit = *from;
    *from = (Exit){0};
    if (exit.variant == VARIANT_STEP)
        return step_once(guest);
    if (fuel < translator->longest)
        return fuel < LITTLE_FUEL ? interpret_last_few(guest, fuel) : interpret(guest, fuel);
    const Head *head = head_for(translator, guest->pc);
    if (!head->key || exit.variant)
        return run_cold(translator, exit, fuel);
    if (exit.link)
        code_link(exit.link, head);
    bool go_on = true;
    *from = run_trace(translator, head, fuel, &go_on);
    return go_on;
}

// Runs until the fuel is spent or the run loop is needed. False if there is no RAM for the cache.
static inline bool spend(Guest *guest, uint32_t fuel) {
    uint32_t end = (uint32_t)guest->instructions + fuel;
    Exit from = {0};
    guest->native.fuel = fuel;
    for (uint32_t left = fuel; left; left = end - (uint32_t)guest->instructions) {
        Translator *translator = code_current(guest);
        if (!translator && !(translator = code_refresh(guest)))
            return false;
        if (!dispatch(translator, &from, left))
            break;
    }
    return true;
}

// Generated code keeps only the low word of the count.
static bool count_can_grow(const Guest *guest, uint32_t fuel) {
    return (uint32_t)guest->instructions + fuel >= fuel;
}

// A short run is over sooner without the translator, unless breaks or frequent interrupts keep
// sending the interpreter on its slow paths.
static bool is_worth_starting(const Guest *guest, uint32_t fuel) {
    return guest->instructions >= WARM_UP || guest->breaks ||
           (guest->csr.machine.enabled && fuel < INTERPRETED_RUN);
}

// It refuels by itself, since with frequent interrupts the way in and out would cost much.
bool translate(Guest *guest, uint32_t fuel) {
    if (!BOARD_HAS_TRANSLATOR || !is_worth_starting(guest, fuel) || !count_can_grow(guest, fuel) ||
        (!code_current(guest) && !code_refresh(guest)))
        return false;
    while (spend(guest, fuel) && (fuel = run_refuel(guest)) && count_can_grow(guest, fuel)) {
    }
    return true;
}
