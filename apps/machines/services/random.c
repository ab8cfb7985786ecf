// Random numbers equal to RARS's, by the algorithm that java.util.Random specifies.
//
// A program may seed any number of generators. The one used last is in ServiceState, which history
// copies at each step. The others are "parked" in a list that is only appended to.
#include "apps/machines/services/handlers.h"
#include "apps/vm/clock.h"

#define MULTIPLIER UINT64_C(0x5deece66d)
#define STATE_MASK ((UINT64_C(1) << 48) - 1)
#define IN_USE (UINT64_C(1) << 63) // so that no state is 0

static uint64_t state_from(uint64_t seed) {
    return ((seed ^ MULTIPLIER) & STATE_MASK) | IN_USE;
}

static uint32_t next_bits(uint64_t *state, int count) {
    *state = ((*state * MULTIPLIER + 11) & STATE_MASK) | IN_USE;
    return (uint32_t)((*state & STATE_MASK) >> (48 - count));
}

// A generator may be in the list several times, and its newest entry is the valid one.
static Generator *find_parked(Services *services, uint32_t index) {
    Generator *parked = (Generator *)services->parked.bytes;
    for (uint32_t i = services->state.parked_count; i--;)
        if (parked[i].index == index)
            return &parked[i];
    return NULL;
}

// While history records, no entry is overwritten: restoring the count then undoes this.
static bool park_current(Guest *guest) {
    Services *services = guest->services;
    ServiceState *state = &services->state;
    if (!state->generator.state)
        return true;
    bool keep = service_can_keep(guest, &services->parked, sizeof(Generator));
    Generator *slot = keep ? NULL : find_parked(services, state->generator.index);
    if (!slot) {
        services->parked.size = state->parked_count * sizeof *slot;
        slot = buffer_extend(guest->arena, &services->parked, sizeof *slot);
        if (!slot)
            return service_out_of_memory(guest);
        state->parked_count++;
    }
    *slot = state->generator;
    return true;
}

static bool make_current(Guest *guest, Generator generator) {
    Generator *current = &guest->services->state.generator;
    if (current->index != generator.index && !park_current(guest))
        return false;
    *current = generator;
    return true;
}

// NULL after a fault. Programs often leave any number in a0, so generators that were never seeded
// take no memory of their own: they share one.
static __attribute__((noinline)) uint64_t *find_state(Guest *guest, uint32_t index) {
    ServiceState *state = &guest->services->state;
    const Generator *parked = find_parked(guest->services, index);
    if (parked)
        return make_current(guest, *parked) ? &state->generator.state : NULL;
    if (!state->unseeded) {
        state->unseeded =
            state_from(clock_calendar_ms(guest) * MULTIPLIER + clock_now(guest) * 0x9e3779b9);
        guest_note_outside(guest);
    }
    return &state->unseeded;
}

// The state of the generator that was used last, or the shared one if none was ever seeded.
static inline uint64_t *usual_state(ServiceState *state, uint32_t index) {
    if (state->generator.state)
        return state->generator.index == index ? &state->generator.state : NULL;
    return state->unseeded ? &state->unseeded : NULL;
}

static inline uint64_t *state_of(Guest *guest, uint32_t index) {
    uint64_t *state = usual_state(&guest->services->state, index);
    return state ? state : find_state(guest, index);
}

bool serve_seed(Guest *guest, const uint32_t *arg) {
    return make_current(guest, (Generator){state_from((uint64_t)(int32_t)arg[1]), arg[0]});
}

bool serve_random_int(Guest *guest, const uint32_t *arg) {
    uint64_t *state = state_of(guest, arg[0]);
    return state && service_result(guest, next_bits(state, 32));
}

// Java's nextInt(bound).
static uint32_t next_below(uint64_t *state, uint32_t bound) {
    uint32_t bits = next_bits(state, 31);
    if (!(bound & (bound - 1)))
        return (uint32_t)((uint64_t)bound * bits >> 31);
    while (bits - bits % bound + (bound - 1) > INT32_MAX) // the last, incomplete range
        bits = next_bits(state, 31);
    return bits % bound;
}

bool serve_random_below(Guest *guest, const uint32_t *arg) {
    if ((int32_t)arg[1] <= 0)
        return service_refuse(guest, "the upper bound in a1 must be positive");
    uint64_t *state = state_of(guest, arg[0]);
    return state && service_result(guest, next_below(state, arg[1]));
}

// The bits of numerator / 2^precision, in the IEEE format of that precision and exponent bias.
static uint64_t fraction_bits(uint64_t numerator, int precision, int bias) {
    if (!numerator)
        return 0;
    int shift = __builtin_clzll(numerator) - (64 - precision);
    // The leading 1 is added to the exponent, which is therefore one less than it should be.
    return ((uint64_t)(bias - 2 - shift) << (precision - 1)) + (numerator << shift);
}

bool serve_random_float(Guest *guest, const uint32_t *arg) {
    uint64_t *state = state_of(guest, arg[0]);
    if (!state)
        return false;
    *service_float(guest, REG_FA0) =
        fpu_box((uint32_t)fraction_bits(next_bits(state, 24), 24, 127));
    return true;
}

bool serve_random_double(Guest *guest, const uint32_t *arg) {
    uint64_t *state = state_of(guest, arg[0]);
    if (!state)
        return false;
    uint64_t high = next_bits(state, 26);
    *service_float(guest, REG_FA0) = fraction_bits(high << 27 | next_bits(state, 27), 53, 1023);
    return true;
}
