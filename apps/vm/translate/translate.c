// The translator's cache and dispatcher: cold code is interpreted a block at a time, and an
// instruction that is reached often enough becomes the head of a trace.
#include "apps/vm/translate/translator.h"
#include "kernel/bytes.h"

#include <string.h>

enum {
    WARM_UP = BY_RAM(8192, 8192, 32768), // a shorter run is over sooner without the translator
    HOT = 16,
    // QEMU is slow to write to a page that holds code, and to jump from one page to another.
    PAGE = BY_RAM(4, 4, 4096),
    LEAST_BYTES = BY_RAM(32 << 10, 24 << 10, 64 << 10),
    MOST_BYTES = BY_RAM(32 << 10, 96 << 10, 1 << 20), // a jal reaches across it

    SPARE_SLOTS = 64, // probing runs on into these
    // Translating a step takes about as long as interpreting STEP_COST, and the translator may be
    // CREDIT ahead of the guest.
    STEP_COST = 128,
    CREDIT = 8192 * STEP_COST,
    INTERPRETED_RUN = 1024,
    MOST_REMAPS = 6,
};

// A 16 KiB board has no room for a cache that pays.
#if defined(__riscv) && BOARD_RAM_KIB >= 128
enum { AVAILABLE = true };

static void publish_code(void) {
    __asm__ volatile("fence.i" ::: "memory");
}
#else
enum { AVAILABLE = false };

static void publish_code(void) {
}
#endif

static uint32_t *page_at_or_below(const void *pointer) {
    return (uint32_t *)((uintptr_t)pointer & -(uintptr_t)PAGE);
}

static uint32_t slot_count(const Translator *translator) {
    return 1u << translator->slot_bits;
}

static void empty(Translator *translator) {
    if (translator->head_count)
        memset(translator->heads, 0, (slot_count(translator) + SPARE_SLOTS) * sizeof(Head));
    translator->head_count = 0;
    translator->cursor = translator->start;
    translator->narrowings = translator->guest->memory.narrowings;
}

// The buffer holds the Translator, the heads, their heat, and then pages of code.
static void lay_out(Translator *translator, const Buffer *buffer) {
    uint32_t wanted = MIN_OF(4 * cache_code_estimate(translator->guest) + 512, buffer->size / 64);
    for (translator->slot_bits = 0; 2 * slot_count(translator) <= wanted;)
        translator->slot_bits++;
    // A lookup adds small offsets to the table's address, which must not carry into the lui.
    translator->heads = (Head *)(((uintptr_t)(translator + 1) + 15) & -(uintptr_t)16) + 1;
    translator->heat = (uint8_t *)(translator->heads + slot_count(translator) + SPARE_SLOTS);
    translator->start = page_at_or_below(translator->heat + slot_count(translator) + PAGE - 1);
    translator->end = page_at_or_below(buffer->bytes + buffer->size);
    memset(translator->heads, 0, (size_t)(translator->heat - (uint8_t *)translator->heads));
    memset(translator->heat, 0, slot_count(translator));
    translator->head_count = 0;
}

// NULL without RAM to spare.
static Translator *refresh(Guest *guest) {
    Buffer *buffer = &guest->traces.buffer;
    bool fresh = buffer->size == 0;
    CacheState state = cache_refresh(guest, &guest->traces, LEAST_BYTES, MOST_BYTES);
    Translator *translator = state == CACHE_NONE ? NULL : (Translator *)buffer->bytes;
    if (!translator || fresh || translator->self != translator)
        guest_discard(guest);
    if (!translator)
        return NULL;
    if (fresh)
        *translator = (Translator){.guest = guest};
    if (translator->self != translator)
        lay_out(translator->self = translator, buffer);
    empty(translator);
    return translator;
}

static bool is_current(const Guest *guest) {
    const Translator *translator = (const Translator *)guest->traces.buffer.bytes;
    return cache_is_valid(guest, &guest->traces) &&
           translator->narrowings == guest->memory.narrowings;
}

// Bounds the time lost to code that keeps changing, or that does not fit.
static bool may_translate(Translator *translator) {
    uint64_t now = translator->guest->instructions;
    if (translator->paid_until < now || translator->paid_until > now + 2 * CREDIT)
        translator->paid_until = now;
    return translator->paid_until < now + CREDIT;
}

// A trace that leaves values in memory is a reason to map the registers again: always while some
// are free, and a few times more.
static bool should_remap(Translator *translator, unsigned misses) {
    if (!registers_are_all_taken(&translator->registers))
        return misses != 0;
    const Trace *trace = &translator->trace;
    bool loops = trace->steps[trace->count].step.pc == trace->steps[0].step.pc;
    return loops && misses > trace->count / 2 && translator->remaps++ < MOST_REMAPS;
}

static bool is_full(const Translator *translator) {
    return translator->end - translator->cursor < TRACE_WORDS + PAGE / 4 ||
           translator->head_count > slot_count(translator) / 2 ||
           translator->heads[slot_count(translator) + SPARE_SLOTS - 2].key;
}

static void skip_end_of_page(Translator *translator) {
    uint32_t *next_page = page_at_or_below(translator->cursor) + PAGE / 4;
    if (PAGE > 4 && (uint32_t)(next_page - translator->cursor) < 4 * translator->trace.count)
        translator->cursor = next_page;
}

// Compiles the recorded trace, and links the exit that led to it, if any.
static void install(Translator *translator, Exit *from) {
    Guest *guest = translator->guest;
    Trace *trace = &translator->trace;
    if (should_remap(translator, registers_weigh(translator)) || is_full(translator))
        empty(translator);
    if (translator->cursor == translator->start) {
        registers_assign(&translator->registers);
        emit_gates(translator);
        from = NULL;
        trace->variant = 0;
    }
    skip_end_of_page(translator);
    if (from)
        exit_link(from, translator->cursor);
    if (trace->variant == 0) {
        uint32_t pc = trace->steps[0].step.pc;
        *head_for(translator, pc) = (Head){pc | 1, translator->cursor};
        translator->head_count++;
    }
    compile_trace(translator);
    publish_code();
    translator->paid_until += trace->count * STEP_COST;
    guest->generated = translator->start;
    guest->generated_words =
        MAX_OF(guest->generated_words, (uint32_t)(translator->cursor - translator->start));
}

// No trace starts at pc. Answers as step_once does.
static bool run_cold(Translator *translator, Exit *from, uint32_t fuel) {
    Guest *guest = translator->guest;
    uint8_t *heat = &translator->heat[guest->pc / 2 & (slot_count(translator) - 1)];
    if (*heat < HOT) {
        ++*heat;
        return interpret_block(guest);
    }
    if (!may_translate(translator))
        return interpret(guest, MIN_OF(fuel, (uint32_t)INTERPRETED_RUN));
    if (!record_trace(translator, from ? from->variant : 0))
        return false;
    if (translator->trace.count && is_current(guest)) {
        *heat = 0;
        install(translator, from);
    }
    return true;
}

// A trace is entered only with fuel for all of it. Returns the exit that it left by.
static Exit *run_native(Translator *translator, const uint32_t *code, uint32_t fuel) {
    Guest *guest = translator->guest;
    uint32_t spare = fuel - LONGEST_TRACE;
    uint64_t result = translator->enter((int32_t)spare, code);
    Exit *exit = (Exit *)(uintptr_t)((result >> 32) - offsetof(Exit, pc));
    guest->instructions += spare - (uint32_t)result;
    guest->pc = exit->pc;
    return exit;
}

// `*from` is the exit that led here, and then the one that this leaves by, or NULL.
static bool dispatch(Translator *translator, Exit **from, uint32_t fuel) {
    Guest *guest = translator->guest;
    Exit *exit = *from;
    *from = NULL;
    if (exit && exit->variant == VARIANT_STEP)
        return step_once(guest);
    const Head *head = head_for(translator, guest->pc);
    if (!head->key || (exit && exit->variant))
        return run_cold(translator, exit, fuel);
    if (exit) {
        exit_link(exit, head->code);
        publish_code();
    }
    *from = run_native(translator, head->code, fuel);
    return true;
}

bool translate(Guest *guest, uint32_t fuel) {
    if (!AVAILABLE || fuel < 2 * LONGEST_TRACE || guest->instructions < WARM_UP)
        return false;
    uint32_t end = (uint32_t)guest->instructions + fuel;
    Exit *from = NULL;
    for (uint32_t left = fuel; left >= LONGEST_TRACE; left = end - (uint32_t)guest->instructions) {
        if (!is_current(guest) && !refresh(guest))
            return left != fuel;
        if (!dispatch((Translator *)guest->traces.buffer.bytes, &from, left))
            break;
    }
    return true;
}
