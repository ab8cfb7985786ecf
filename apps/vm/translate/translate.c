// The translator's dispatcher: cold code is interpreted a block at a time, and an instruction that
// is reached often enough becomes the head of a trace.
#include "apps/vm/translate/translator.h"
#include "kernel/lib/bytes.h"

enum {
    WARM_UP = BY_RAM(8192, 8192, 65536), // a shorter run is over sooner without the translator
    HOT = 16,
    // The guest earns the translation of a step by running STEP_COST instructions, and starts with
    // CREDIT. Without credit, the interpreter runs INTERPRETED_RUN at a time.
    STEP_COST = BY_RAM(512, 512, 128),
    CREDIT = 8192 * STEP_COST,
    INTERPRETED_RUN = 1024,
};

// A 16 KiB board has no room for a cache that pays.
#if defined(__riscv) && BY_RAM(0, 1, 1)
enum { AVAILABLE = true };
#else
enum { AVAILABLE = false };
#endif

// NULL if the cache must be refreshed.
static Translator *current(const Guest *guest) {
    Translator *translator = (Translator *)guest->traces.buffer.bytes;
    bool valid =
        cache_is_valid(guest, &guest->traces) && translator->narrowings == guest->memory.narrowings;
    return valid ? translator : NULL;
}

// Bounds the time lost to code that keeps changing, or that does not fit. The debugger may have
// turned the count back.
static bool has_credit(Translator *translator) {
    uint64_t now = translator->guest->instructions;
    if (translator->paid_until < now || translator->paid_until > now + 2 * CREDIT)
        translator->paid_until = now;
    return translator->paid_until < now + CREDIT;
}

// No trace starts at pc. Answers as step_once does.
static bool run_cold(Translator *translator, Exit *from, uint32_t fuel) {
    Guest *guest = translator->guest;
    Spot *spot = spot_for(translator, guest->pc);
    if (spot->heat < HOT) {
        spot->heat++;
        return interpret_block(guest);
    }
    if (!has_credit(translator))
        return interpret(guest, MIN_OF(fuel, (uint32_t)INTERPRETED_RUN));
    if (!record_trace(translator, from ? from->variant : 0))
        return false;
    if (current(guest) && translator->trace.count) {
        spot->heat = 0;
        translator->paid_until += translator->trace.count * STEP_COST;
        code_install(translator, from);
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
    if (exit && exit->variant >= VARIANT_STEP)
        return exit->variant == VARIANT_ECALL ? step_ecall(guest) : step_once(guest);
    const Head *head = head_for(translator, guest->pc);
    if (!head->key || (exit && exit->variant))
        return run_cold(translator, exit, fuel);
    if (exit)
        code_link(exit, head);
    *from = run_native(translator, head->code, fuel);
    return true;
}

bool translate(Guest *guest, uint32_t fuel) {
    if (!AVAILABLE || fuel < 2 * LONGEST_TRACE || guest->instructions < WARM_UP ||
        guest->csr.user_mode || guest->breaks || guest->tallies || guest->calls.top)
        return false;
    uint32_t end = (uint32_t)guest->instructions + fuel;
    Exit *from = NULL;
    for (uint32_t left = fuel; left >= LONGEST_TRACE; left = end - (uint32_t)guest->instructions) {
        Translator *translator = current(guest);
        if (!translator && !(translator = code_refresh(guest)))
            return left != fuel;
        if (!dispatch(translator, &from, left))
            break;
    }
    return true;
}
