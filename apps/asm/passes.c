#include "apps/asm/passes.h"

enum { MOST_WITHHELD_ERRORS = 1000 };

bool passes_resume(Assembler *as, const uint32_t *known, uint32_t count, bool is_last) {
    if (!(as->passes = arena_alloc(as->arena, sizeof(Passes))))
        return out_of_memory(as);
    *as->passes = (Passes){.known = known, .known_count = count, .is_last = is_last, .muted = true};
    return true;
}

static bool guess(Assembler *as, Value *value, uint32_t *number) {
    if (!as->passes && !passes_resume(as, NULL, 0, false))
        return false;
    Passes *passes = as->passes;
    uint32_t index = passes->guesses.size / sizeof(Guess);
    if (index < passes->known_count)
        *number = passes->known[index];
    passes->muted = !passes->is_last;
    Guess *entry = grow(as, &passes->guesses, sizeof *entry);
    if (entry)
        *entry = (Guess){*value, as->frame.origin, *number};
    return entry != NULL;
}

bool foresee(Assembler *as, Value *value, uint32_t first_guess) {
    if (value->symbol && !as->can_repeat && input_charge(as, as->deferred.size / 64))
        deferred_settle(as, false);
    value_resolve(as, value, false);
    if (value_is_known(value) || !as->can_repeat)
        return !as->stopped;
    bool has_failed = as->errors && !as->passes; // so no other pass will follow
    if (!has_failed && !guess(as, value, &first_guess))
        return false;
    *value = (Value){.number = (int32_t)first_guess};
    return true;
}

bool passes_withhold(Assembler *as) {
    Passes *passes = as->passes;
    bool is_error = as->parser.problem.severity == SEVERITY_ERROR;
    if (!passes || !passes->muted || (is_error && as->stopped && !passes->guesses.size))
        return false;
    passes->withheld |= passes->guesses.size != 0;
    if (is_error && ++passes->errors >= MOST_WITHHELD_ERRORS)
        as->stopped = true;
    return true;
}

void passes_review(Assembler *as) {
    Passes *passes = as->passes;
    for (uint32_t at = 0; passes && at < passes->guesses.size && !as->stopped;
         at += sizeof(Guess)) {
        Guess *entry = (Guess *)(passes->guesses.bytes + at);
        if (!value_resolve(as, &entry->value, true)) {
            if (symbol_is_missing(as, entry->value.symbol))
                report_undefined(as, entry->line, entry->value.symbol);
        } else if (entry->number != (uint32_t)entry->value.number) {
            entry->number = entry->value.number;
            passes->wrong = entry->line;
        }
    }
}
