// The PLIC. A source whose line is high becomes pending. The handler loads CLAIM to learn the most
// urgent source, and stores that number back when it is done; the source stays quiet in between.
#include "apps/machines/peripherals/plic.h"

#include "apps/machines/peripherals/chip.h"

enum { SOURCES = 64, HIGHEST_PRIORITY = 7 };

// Start-up code clears the enable bits of sources that the chip lacks too. Those stay 0.
#define PLIC_REGISTERS(ONE, MANY)                                                                  \
    ONE(CLAIM, 0x200004, 0, 0, LOAD_ACTS)                                                          \
    ONE(THRESHOLD, 0x200000, HIGHEST_PRIORITY, 0, PLAIN)                                           \
    MANY(PRIORITY, "PRIORITY%u", 0, SOURCES, 4, 0, 0, PLAIN)                                       \
    MANY(PENDING, "PENDING%u", 0x1000, 2, 4, 0, 0, PLAIN)                                          \
    MANY(ENABLE, "ENABLE%u", 0x2000, 2, 4, ALL_BITS, 0, PLAIN)                                     \
    MANY(ABSENT, "ENABLE_ABSENT%u", 0x2008, 30, 4, 0, 0, PLAIN)
REGISTERS(plic, PLIC_REGISTERS);

typedef struct Plic {
    uint32_t words[plic_WORDS];
    uint64_t pending, claimed;
    uint8_t priorities[SOURCES];
} Plic;

static uint64_t enabled_sources(const Plic *plic) {
    return (uint64_t)plic->words[ENABLE + 1] << 32 | plic->words[ENABLE];
}

// The enabled, pending source of the highest priority above the threshold, or 0.
static unsigned most_urgent(const Plic *plic) {
    unsigned best = 0, best_priority = plic->words[THRESHOLD];
    for (uint64_t left = plic->pending & enabled_sources(plic); left; left &= left - 1) {
        unsigned source = (unsigned)__builtin_ctzll(left);
        if (plic->priorities[source] > best_priority) {
            best = source;
            best_priority = plic->priorities[source];
        }
    }
    return best;
}

static void latch_lines(Plic *plic, uint64_t lines) {
    plic->pending |= lines & ~plic->claimed & ~UINT64_C(1); // there is no source 0
}

static uint32_t value(const Guest *guest UNUSED, const Touch *touch) {
    const Plic *plic = touch->access->state;
    switch (touch->id) {
    case CLAIM: return most_urgent(plic);
    case PRIORITY: return plic->priorities[touch->index];
    case PENDING: return half_at(plic->pending, 4 * touch->index);
    default: return stored_word(touch);
    }
}

// Any update of the devices may make a source pending.
static void before_load(Guest *guest, const Touch *touch UNUSED) {
    expect_same_if(guest, false);
}

static void after_load(Guest *guest UNUSED, const Touch *touch) {
    Plic *plic = touch->access->state;
    uint64_t source = UINT64_C(1) << most_urgent(plic);
    plic->pending &= ~source;
    plic->claimed |= source;
}

static void after_store(Guest *guest, const Touch *touch) {
    Plic *plic = touch->access->state;
    bench_of(guest)->eager = true; // a program may poll PENDING with interrupts off
    if (touch->id == PRIORITY)
        plic->priorities[touch->index] = touch->stored & HIGHEST_PRIORITY;
    else if (touch->id == CLAIM && touch->stored < SOURCES)
        plic->claimed &= ~(UINT64_C(1) << touch->stored);
}

const Block plic_block = {BLOCK(plic, Plic), .value = value,
                          .before_load = BOARD_FAVOURS_SIZE ? NULL : before_load,
                          .after_load = after_load, .after_store = after_store};

uint64_t plic_enabled(const Guest *guest) {
    return enabled_sources(device_state_of(guest, &plic_block.model));
}

bool plic_interrupts(Guest *guest, Outlook *outlook) {
    Plic *plic = device_state_of(guest, &plic_block.model);
    if (!enabled_sources(plic))
        return false;
    latch_lines(plic, chip_lines(guest, outlook));
    return most_urgent(plic) != 0;
}

static const char *why_unheard(const Guest *guest, unsigned line) {
    const Plic *plic = device_state_of(guest, &plic_block.model);
    if (!(enabled_sources(plic) >> line & 1))
        return "set its source's bit in PLIC.ENABLE";
    if (plic->priorities[line] <= plic->words[THRESHOLD])
        return "give its source a PLIC.PRIORITY above PLIC.THRESHOLD";
    return "set bit 11 of mie";
}

void plic_explain(Guest *guest) {
    devices_explain_wait(guest, why_unheard);
}
