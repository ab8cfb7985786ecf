// The translator's cache: how its buffer is laid out, where a trace goes, and when it starts again.
// Traces jump into each other, so they are never removed one by one. All are cleared together.
#include "apps/vm/translate/emit.h"
#include "kernel/lib/bytes.h"

#include <string.h>

enum {
    PAGE_WORDS = BOARD_CODE_PAGE_BYTES / sizeof(uint32_t),
    ZONE_BYTES = 1024, // of guest text
    LEAST_BYTES = sizeof(Translator) + (12 << 10) + 8 * BOARD_CODE_PAGE_BYTES,
    USUAL_BYTES = 1 << 20,
    BYTES_PER_INSTRUCTION = 128,
    SPARE_SLOTS = 64, // a search of the heads runs on into these
    MOST_REMAPS = 6,
    PATIENCE_PER_STEP = 4 * BOARD_TRANSLATION_COST,
    PAYBACK_PER_STEP = 4000, // guest instructions
};

// Makes new code visible to the CPU.
static void publish(void) {
#ifdef __riscv
    __asm__ volatile("fence.i" ::: "memory");
#endif
}

static uint32_t *page_of(const void *pointer) {
    return (uint32_t *)((uintptr_t)pointer & -(uintptr_t)BOARD_CODE_PAGE_BYTES);
}

static uint32_t slot_count(const Translator *translator) {
    return translator->slot_mask + 1;
}

static void clear_heads(Translator *translator) {
    memset(translator->heads, 0, (slot_count(translator) + SPARE_SLOTS) * sizeof(Head));
}

// Heat is kept, so that what was hot comes back soon.
static void empty(Translator *translator) {
    translator->paid_until += (uint64_t)translator->step_count * BOARD_TRANSLATION_COST;
    if (translator->step_count) {
        clear_heads(translator);
        memset(translator->zones, 0, sizeof translator->zones);
    }
    translator->generation = translator->generation % UINT8_MAX + 1;
    translator->head_count = translator->step_count = translator->fresh_count = 0;
    translator->longest = translator->patience = 0;
    // Under QEMU, pages that have never run are much quicker to fill.
    ptrdiff_t words = (uint32_t *)translator->end - translator->start;
    if (translator->unused - translator->start > words / 4 || !PAGED)
        translator->unused = translator->start;
    translator->call_outs = translator->end;
    translator->narrowings = translator->guest->memory.narrowings;
}

// Code starts on a page of its own, since QEMU is slow to write data to a page that holds code.
static void lay_out(Translator *translator, const Buffer *buffer) {
    uint32_t instructions = cache_code_estimate(translator->guest);
    uint32_t slots = power_of_two_below(MIN_OF(instructions + 1024, buffer->size / 64));
    uint32_t spots = power_of_two_below(MIN_OF(2 * instructions + 256, buffer->size / 16));
    translator->self = translator;
    translator->slot_mask = slots - 1;
    translator->spot_mask = spots - 1;
    translator->spot_shift = translator->guest->program->compressed ? 1 : 2;
    translator->heads = (Head *)(translator + 1);
    translator->spots = (Spot *)(translator->heads + slots + SPARE_SLOTS);
    translator->start = page_of(translator->spots + spots) + PAGE_WORDS;
    translator->unused = translator->start;
    translator->end = (CallOut *)(buffer->bytes + buffer->size);
    clear_heads(translator);
    memset(translator->spots, 0, spots * sizeof(Spot));
}

Translator *code_refresh(Guest *guest) {
    const Buffer *buffer = &guest->traces.buffer;
    uint64_t wanted = USUAL_BYTES + (uint64_t)cache_code_estimate(guest) * BYTES_PER_INSTRUCTION;
    CacheState state = cache_refresh(guest, &guest->traces, (LEAST_BYTES + 7) & ~7u,
                                     (size_t)MIN_OF(wanted, (uint64_t)LIMIT_TRACE_CACHE_BYTES));
    if (state == CACHE_NONE) {
        guest_discard(guest);
        return NULL;
    }
    Translator *translator = (Translator *)buffer->bytes;
    if (state == CACHE_NEW) {
        memset(translator, 0, offsetof(Translator, trace));
        translator->guest = guest;
    }
    if (translator->self != translator) {
        guest_discard(guest);
        lay_out(translator, buffer);
    }
    empty(translator);
    registers_follow_windows(translator);
    return translator;
}

// There is little code to lose, or it has run for long enough to have paid for itself.
static bool is_cheap_to_start_again(const Translator *translator) {
    uint64_t run = translator->guest->instructions - translator->mapped_at;
    return translator->step_count <= FEW_STEPS ||
           run > (uint64_t)translator->step_count * PAYBACK_PER_STEP;
}

// A trace that leaves values in memory is a reason to map the registers again: always while some
// are free, and a few times more for a loop. A program that turns out large gets its last mapping
// at once, while there is little code to lose. Floats cannot be left in memory at all.
static bool should_remap(Translator *translator, Misses misses) {
    const Trace *trace = &translator->trace;
    const Registers *registers = &translator->registers;
    if (registers->wanted_floats & ~registers->floats)
        return true;
    bool is_cheap = is_cheap_to_start_again(translator);
    if (!registers_are_all_taken(registers))
        return misses.registers || (misses.constants && is_cheap) || is_frugal(translator);
    if (!registers->is_crowded && misses.registers && translator->step_count > FEW_STEPS)
        return true;
    bool misses_often = misses.registers + misses.constants / 4 > trace->count / 2;
    return is_cheap && trace_loops(trace) && misses_often && translator->remaps++ < MOST_REMAPS;
}

// Full means that the longest trace might not fit, with two call-outs for each step.
bool code_is_full(const Translator *translator) {
    const uint32_t *limit = page_of(translator->call_outs - 2 * LONGEST_TRACE);
    return limit - translator->unused < TRACE_WORDS ||
           translator->head_count > slot_count(translator) / 2 ||
           translator->heads[slot_count(translator) + SPARE_SLOTS - 2].key;
}

static uint32_t **zone_for(Translator *translator) {
    uint32_t zone = translator->trace.steps[0].step.pc / ZONE_BYTES % ZONES;
    return &translator->zones[is_frugal(translator) ? zone : 0];
}

// Sets the cursor to where there is room for about so many words. Returns the room, in words.
static unsigned begin_code(Translator *translator, unsigned wanted) {
    uint32_t *next = *zone_for(translator);
    unsigned words = PAGED && next ? (unsigned)(page_of(next - 1) + PAGE_WORDS - next) : 0;
    bool fits = words > wanted;
    translator->destination = fits ? next : translator->unused;
    translator->cursor = draft_start(translator);
    return fits ? words : TRACE_WORDS;
}

static void end_code(Translator *translator) {
    Guest *guest = translator->guest;
    size_t words = (size_t)(translator->cursor - draft_start(translator));
    uint32_t *end = translator->destination + words;
    if (PAGED)
        memcpy(translator->destination, translator->draft, words * sizeof *end);
    *zone_for(translator) = end;
    translator->unused = MAX_OF(translator->unused, page_of(end - 1) + PAGE_WORDS);
    guest->generated = translator->start;
    guest->generated_words =
        MAX_OF(guest->generated_words, (uint32_t)(translator->unused - translator->start));
    publish();
}

static void start_again(Translator *translator) {
    registers_assign(translator);
    translator->mapped_at = translator->guest->instructions;
    empty(translator);
    begin_code(translator, 0);
    emit_gates(translator);
    end_code(translator);
}

static void add_head(Translator *translator) {
    uint32_t pc = translator->trace.steps[0].step.pc;
    *head_for(translator, pc) = (Head){head_key(translator->guest, pc), translator->destination};
    translator->head_count++;
}

static void note_steps(Translator *translator) {
    const Trace *trace = &translator->trace;
    for (unsigned i = 0; i < trace->count; i++) {
        translator->fresh_count += !is_covered(translator, trace->steps[i].step.pc);
        spot_for(translator, trace->steps[i].step.pc)->covered = translator->generation;
    }
    translator->step_count += trace->count;
    // A small program whose traces overlap a lot is given more room before it counts as large.
    bool mostly_fresh = translator->fresh_count > translator->step_count / 2;
    translator->is_large |= translator->step_count > (mostly_fresh ? FRUGAL_FROM : 4 * FRUGAL_FROM);
    translator->longest = MAX_OF(translator->longest, trace->count + trace->skippable);
}

void code_install(Translator *translator, Exit from) {
    Trace *trace = &translator->trace;
    if (should_remap(translator, registers_weigh(translator)) || translator->step_count == 0) {
        start_again(translator);
        from.link = NULL;
        trace->variant = 0;
    }
    unsigned words = begin_code(translator, compile_estimate(translator));
    if (from.link)
        exit_link(from.link, translator->destination);
    if (trace->variant == 0)
        add_head(translator);
    compile_trace(translator, words);
    end_code(translator);
    note_steps(translator);
    if (code_is_full(translator))
        translator->patience = translator->step_count * PATIENCE_PER_STEP;
}

void code_link(uint32_t *link, const Head *to) {
    exit_link(link, to->code);
    publish();
}
