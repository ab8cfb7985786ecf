// The translator's cache: how its buffer is laid out, where a trace goes, and when it all starts
// again. Nothing is ever removed but everything.
#include "apps/vm/translate/translator.h"
#include "kernel/lib/bytes.h"

#include <string.h>

enum {
    // QEMU is slow to write to a page that holds code, and to jump from one page to another.
    PAGED = BY_RAM(false, false, true),
    PAGE_WORDS = PAGED ? 1024 : 1,
    ZONE_BYTES = 256, // frugal traces that start this close together share a page
    LEAST_BYTES = BY_RAM(24 << 10, 24 << 10, 64 << 10),
    MOST_BYTES = BY_RAM(24 << 10, 128 << 10, 1 << 20), // a jal reaches across it
    SPARE_SLOTS = 64,                                  // probing runs on into these
    MOST_REMAPS = 6,
};

static void publish(void) {
#ifdef __riscv
    __asm__ volatile("fence.i" ::: "memory");
#endif
}

static uint32_t *page_of(const void *pointer) {
    return (uint32_t *)((uintptr_t)pointer & -(PAGE_WORDS * sizeof(uint32_t)));
}

static uint32_t slot_count(const Translator *translator) {
    return 1u << translator->slot_bits;
}

static void clear_heads(Translator *translator) {
    memset(translator->heads, 0, (slot_count(translator) + SPARE_SLOTS) * sizeof(Head));
}

// Heat is kept, so that what was hot comes back soon.
static void empty(Translator *translator) {
    if (translator->step_count) {
        clear_heads(translator);
        memset(translator->zones, 0, sizeof translator->zones);
        for (uint32_t slot = 0; slot < slot_count(translator); slot++)
            translator->spots[slot].covered = false;
    }
    translator->head_count = translator->step_count = 0;
    translator->unused = translator->start;
    translator->narrowings = translator->guest->memory.narrowings;
}

// The buffer holds the Translator, the heads, the spots, and then pages of code.
static void lay_out(Translator *translator, const Buffer *buffer) {
    uint32_t wanted = MIN_OF(4 * cache_code_estimate(translator->guest) + 512, buffer->size / 64);
    translator->self = translator;
    for (translator->slot_bits = 0; 2 * slot_count(translator) <= wanted;)
        translator->slot_bits++;
    // At an odd multiple of 8, so that a lookup can take 4 from the low part of the address.
    translator->heads = (Head *)(((uintptr_t)(translator + 1) + 15) & -(uintptr_t)16) + 1;
    translator->spots = (Spot *)(translator->heads + slot_count(translator) + SPARE_SLOTS);
    translator->start = page_of(translator->spots + slot_count(translator)) + PAGE_WORDS;
    translator->end = page_of(buffer->bytes + buffer->size);
    clear_heads(translator);
    memset(translator->spots, 0, slot_count(translator) * sizeof(Spot));
}

Translator *code_refresh(Guest *guest) {
    const Buffer *buffer = &guest->traces.buffer;
    CacheState state = cache_refresh(guest, &guest->traces, LEAST_BYTES, MOST_BYTES);
    if (state == CACHE_NONE) {
        guest_discard(guest);
        return NULL;
    }
    Translator *translator = (Translator *)buffer->bytes;
    if (state == CACHE_NEW)
        *translator = (Translator){.guest = guest};
    if (translator->self != translator) {
        guest_discard(guest);
        lay_out(translator, buffer);
    }
    empty(translator);
    return translator;
}

// A trace that leaves values in memory is a reason to map the registers again: always while some
// are free, and a few times more for a loop.
static bool should_remap(Translator *translator, unsigned misses) {
    const Trace *trace = &translator->trace;
    if (!registers_are_all_taken(&translator->registers))
        return misses != 0;
    return trace_loops(trace) && misses > trace->count / 2 && translator->remaps++ < MOST_REMAPS;
}

static bool is_full(const Translator *translator) {
    return translator->end - translator->unused < TRACE_WORDS ||
           translator->head_count > slot_count(translator) / 2 ||
           translator->heads[slot_count(translator) + SPARE_SLOTS - 2].key;
}

// A zone is the next free word of a page.
static uint32_t **zone_for(Translator *translator) {
    uint32_t zone = translator->trace.steps[0].step.pc / ZONE_BYTES % ZONES;
    return &translator->zones[is_frugal(translator) ? zone : 0];
}

// Sets the cursor to where there is room for about so many steps. Returns the room, in words.
static unsigned begin_code(Translator *translator, unsigned steps) {
    uint32_t *next = *zone_for(translator);
    unsigned words = PAGED && next ? (unsigned)(page_of(next - 1) + PAGE_WORDS - next) : 0;
    bool fits = words > RESERVE_WORDS + steps * USUAL_STEP_WORDS;
    translator->cursor = fits ? next : translator->unused;
    return fits ? words : TRACE_WORDS;
}

static void end_code(Translator *translator) {
    Guest *guest = translator->guest;
    *zone_for(translator) = translator->cursor;
    translator->unused = MAX_OF(translator->unused, page_of(translator->cursor - 1) + PAGE_WORDS);
    guest->generated = translator->start;
    guest->generated_words =
        MAX_OF(guest->generated_words, (uint32_t)(translator->unused - translator->start));
    publish();
}

static void start_again(Translator *translator) {
    empty(translator);
    registers_assign(&translator->registers);
    begin_code(translator, 0);
    emit_gates(translator);
    end_code(translator);
}

static void add_head(Translator *translator) {
    uint32_t pc = translator->trace.steps[0].step.pc;
    *head_for(translator, pc) = (Head){pc | 1, translator->cursor};
    translator->head_count++;
}

static void note_steps(Translator *translator) {
    const Trace *trace = &translator->trace;
    for (unsigned i = 0; i < trace->count; i++)
        spot_for(translator, trace->steps[i].step.pc)->covered = true;
    translator->step_count += trace->count;
}

void code_install(Translator *translator, Exit *from) {
    Trace *trace = &translator->trace;
    if (should_remap(translator, registers_weigh(translator)) || is_full(translator) ||
        translator->step_count == 0) {
        start_again(translator);
        from = NULL;
        trace->variant = 0;
    }
    unsigned words = begin_code(translator, trace->count);
    if (from)
        exit_link(from, translator->cursor);
    if (trace->variant == 0)
        add_head(translator);
    compile_trace(translator, words);
    end_code(translator);
    note_steps(translator);
}

void code_link(Exit *from, const Head *to) {
    exit_link(from, to->code);
    publish();
}
