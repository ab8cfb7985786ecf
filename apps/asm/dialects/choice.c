// Gathers the clues to the tool that a source was written for. See choice.h.
#include "apps/asm/assembler.h"

void note_clue_at(Assembler *as, Clue clue, SourceLine line) {
    if (!clue_seen(&as->choice.clues, clue))
        as->choice.clues.first[clue] = line;
}

void note_clue(const Parser *parser, Clue clue) {
    if (parser->as)
        note_clue_at(parser->as, clue, parser->as->input.frame.origin);
}

// As in `loop-end:`, which only Venus takes.
static bool starts_with_dashed_label(const char *line) {
    const char *end = skip_name(skip_blanks(line));
    if (*end != '-')
        return false;
    while (*end == '-')
        end = skip_name(end + 1);
    return *end == ':';
}

static void examine_name(Assembler *as, SourceLine line, Span name) {
    if (was_defined_in_comment(as, name))
        note_clue_at(as, CLUE_DEFINE, line);
    uint32_t value;
    for (const Machine *const *each = as->options->machines; *each; each++) {
        if (!as->choice.clues.symbol_of && find_predefined(*each, name, &value)) {
            as->choice.clues.symbol_of = *each;
            note_clue_at(as, CLUE_MACHINE_SYMBOL, line);
        }
    }
}

void choice_examine_error(Assembler *as, SourceLine line, Span word) {
    if (as->parser.problem.clue != CLUE_COUNT)
        note_clue_at(as, as->parser.problem.clue, line);
    if (as->file.open && starts_with_dashed_label(as->line.text))
        note_clue_at(as, CLUE_ODD_NAME, line);
    for (const char *next = word.start, *end; next && next < span_end(word); next = end + 1) {
        for (end = next; end < span_end(word) && char_is(*end, CHAR_NAME);)
            end++;
        if (end > next)
            examine_name(as, line, span_between(next, end));
    }
}

bool choice_switch(Assembler *as, const Machine *machine) {
    Program *program = as->program;
    if (machine == program->machine)
        return true;
    if (program->text.size || program->image.size || program->first_symbol)
        return false;
    program->machine = machine;
    program->map = machine->maps[0];
    return sections_begin(as);
}

Dialect choice_dialect(const Assembler *as) {
    const AsmOptions *options = as->options;
    if (!options->choose || options->dialect != asm_find_dialect(options->machine->dialect))
        return options->dialect;
    const Machine *machine = as->choice.machine ? as->choice.machine : options->machine;
    return asm_find_dialect(machine->dialect);
}

// A later pass is for the machine that was chosen, whatever the first lines say. And a line that
// has been refused needs that pass.
static void switch_early(Assembler *as, const Machine *machine) {
    const Script *script = as->passes.script;
    if (as->options->choose && !as->report.errors && !(script && script->machine) &&
        choice_switch(as, machine)) {
        as->choice.machine = machine;
        dialect_select(as, choice_dialect(as));
    }
}

bool choice_name_machine(Assembler *as, Span name) {
    const Machine *const *each = as->options->machines;
    while (*each && !span_is(name, (*each)->name))
        each++;
    if (!*each) {
        parser_fail(&as->parser, name, "unknown machine '%.*s'", SPAN(name));
        for (each = as->options->machines; *each; each++)
            parser_help(&as->parser, "%s%s",
                        each == as->options->machines ? "this board has " : ", ", (*each)->name);
        return false;
    }
    const Machine *earlier = as->choice.clues.named;
    if (earlier)
        return earlier == *each ||
               parser_fail(&as->parser, name, "an earlier comment names the machine %s",
                           earlier->name);
    as->choice.clues.named = *each;
    note_clue(&as->parser, CLUE_MACHINE_COMMENT);
    switch_early(as, *each);
    return true;
}

// Compiler output is nearly always for the first machine of the GNU tools.
void choice_expect_compiler(Assembler *as) {
    const Machine *const *each = as->options->machines;
    while (*each && asm_find_dialect((*each)->dialect) != DIALECT_GNU)
        each++;
    if (*each && as->choice.is_open && !as->choice.clues.named)
        switch_early(as, *each);
}

void choice_close(Assembler *as) {
    as->choice.is_open = false;
    asm_flush(as);
}

const Machine *choice_make(Assembler *as) {
    const Machine *machine = as->options->machine;
    as->choice.is_open = false;
    as->choice.clues.failed = as->report.errors || as->stopped;
    if (!as->options->choose(as->program, &as->choice.clues, &machine)) {
        as->stopped = true;
        machine = as->program->machine;
    }
    if (machine == as->program->machine)
        choice_close(as);
    return machine;
}
