// Guesses values that are needed before they are known, and decides on another pass.
#include "apps/asm/assembler.h"

static bool has_guessed(const Passes *passes) {
    return passes->guesses.size || (passes->script && passes->script->known.size);
}

static bool guess(Assembler *as, Value *value, uint32_t *number) {
    Passes *passes = &as->passes;
    uint32_t index = passes->guesses.size / sizeof(Guess);
    if (passes->script && index < passes->script->known.size / sizeof *number)
        *number = ((const uint32_t *)passes->script->known.bytes)[index];
    passes->muted = !passes->is_last;
    Guess *entry = grow(as, &passes->guesses, sizeof *entry);
    if (entry)
        *entry = (Guess){*value, as->input.frame.origin, *number};
    return entry != NULL;
}

bool foresee(Assembler *as, Value *value, uint32_t first_guess) {
    if (value->symbol && as->passes.single && input_charge(as, as->names.deferred.size / 64))
        deferred_settle(as, false);
    value_resolve(as, value, false);
    if (value_is_known(value) || as->passes.single)
        return !as->stopped;
    bool has_failed = as->report.errors && !has_guessed(&as->passes); // no other pass will follow
    if (!has_failed && !guess(as, value, &first_guess))
        return false;
    *value = (Value){.number = (int32_t)first_guess};
    return true;
}

// A later pass is muted from its start: the first pass has shown what came before the first guess.
bool passes_withhold(Assembler *as) {
    Passes *passes = &as->passes;
    bool is_error = as->parser.problem.severity == SEVERITY_ERROR;
    if (!passes->muted || (is_error && as->stopped && !passes->guesses.size))
        return false;
    passes->withheld |= passes->guesses.size != 0;
    return true;
}

void passes_review(Assembler *as) {
    Passes *passes = &as->passes;
    for (uint32_t at = 0; at < passes->guesses.size && !as->stopped; at += sizeof(Guess)) {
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

void passes_give_up(Assembler *as, SourceLine line) {
    choice_close(as);
    as->passes.muted = false;
    as->passes.single = as->stopped = true;
    report_at(as, line, (Span){0});
}

static bool wants_another(const Assembler *as) {
    const Passes *passes = &as->passes;
    if (passes->single)
        return false;
    if (passes->is_last)
        return passes->wrong.line && !as->report.errors && !as->stopped;
    return passes->wrong.line || passes->withheld;
}

static bool prepare_another(Assembler *as, Script *script) {
    if (as->passes.wrong.line && as->passes.number + 1 >= LIMIT_PASSES) {
        parser_fail(&as->parser, (Span){0}, "this value still changes at the limit of %d passes",
                    LIMIT_PASSES);
        parser_help(&as->parser, "it depends on the size of its own line");
        passes_give_up(as, as->passes.wrong);
        return false;
    }
    if (script_write(as, script))
        return true;
    if (as->passes.guesses.size)
        parser_fail(&as->parser, (Span){0}, "out of memory: forward references need another pass");
    else
        parser_fail(&as->parser, (Span){0},
                    "out of memory: name the machine, to spare a second pass");
    passes_give_up(as, (SourceLine){0});
    return false;
}

// Whether the choice of a machine calls for another pass. A .S file that has failed for want of the
// preprocessor is first tried with it, since its clues are in its #defines.
static bool chooses_another(Assembler *as, Script *script) {
    if (!as->choice.is_open)
        return false;
    if (as->report.errors && as->choice.needs_preprocessor && !script->preprocesses)
        return script->preprocesses = true;
    script->machine = choice_make(as);
    return script->machine != as->program->machine;
}

bool passes_repeat(Assembler **assembler, Script *script) {
    Assembler *as = *assembler;
    const AsmOptions *options = as->options;
    Arena *arena = as->arena;
    bool starts_afresh = chooses_another(as, script);
    bool is_last = !starts_afresh && !as->passes.wrong.line;
    uint8_t number = starts_afresh ? 0 : as->passes.number + 1;
    if ((!starts_afresh && !wants_another(as)) || !prepare_another(as, script))
        return false;
    arena_clear(arena);
    if (!(*assembler = as = asm_begin_for(arena, options, script->machine))) {
        options->report(&(Diagnostic){.message = "out of memory: the assembler does not fit"});
        return true;
    }
    as->passes =
        (Passes){.script = script, .number = number, .is_last = is_last, .muted = !starts_afresh};
    script_replay(as);
    return true;
}
