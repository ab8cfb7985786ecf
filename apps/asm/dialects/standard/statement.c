// A statement of the standard and GNU dialects: labels, then an instruction, a directive, a macro,
// an assignment or more values for a list.
#include "apps/asm/dialects/standard/standard.h"

// In the word cache, a directive is this op with its index in `pseudo`.
enum { OP_DIRECTIVE = 255, CACHE_WAYS = 4 };

static const Keyword *keyword_of(Mnemonic word) {
    return word.op == OP_DIRECTIVE ? &directives[word.pseudo].name.keyword : mnemonic_keyword(word);
}

static Mnemonic search_word(const Keyword *keyword) {
    if (keyword->text[0] != '.')
        return mnemonic_search(keyword);
    for (const Directive *directive = directives; directive->run; directive++)
        if (keyword_is(&directive->name.keyword, keyword))
            return (Mnemonic){OP_DIRECTIVE, directive - directives};
    return (Mnemonic){0};
}

// A hash table that fills as words are met, since the smallest board has no RAM for a whole one.
static Mnemonic find_word(Assembler *as, Span name) {
    Keyword keyword;
    keyword_from(&keyword, name);
    uint32_t hash = (keyword.parts[0] + 3 * keyword.parts[1]) * 0x9e3779b1 >> 22;
    Mnemonic *slot;
    for (unsigned way = 0; way < CACHE_WAYS; way++) {
        slot = &as->dialects.word_cache[(hash + way) % ASM_WORD_CACHE_SLOTS];
        if (!mnemonic_exists(*slot))
            break;
        if (keyword_is(keyword_of(*slot), &keyword))
            return *slot;
    }
    Mnemonic word = search_word(&keyword);
    if (mnemonic_exists(word))
        *slot = word;
    return word;
}

Mnemonic find_mnemonic(Assembler *as, Span name) {
    return *name.start == '.' ? (Mnemonic){0} : find_word(as, name);
}

static const Directive *find_directive(Assembler *as, Span name) {
    Mnemonic word = name.length && *name.start == '.' ? find_word(as, name) : (Mnemonic){0};
    return word.op ? &directives[word.pseudo] : NULL;
}

bool statement_is_list(Assembler *as) {
    const Directive *directive = find_directive(as, statement_word(as->line.text));
    return as->parser.syntax->statement == statement_standard && !in_code(as) &&
           !as->macros.nesting && !strchr(as->line.text, ';') &&
           (directive ? directive->run == list_directive : as->line.went_on);
}

bool statement_emit(Assembler *as, Code *code) {
    as->program->compressed |= code->count == 0;
    if (code->is_wide && as->sections.index == SECTION_TEXT &&
        !program_add_wide_immediate(as->program, as->section.pc, code->value.number))
        return out_of_memory(as);
    return (!parser_means(&as->parser, MEANS_FAR_BRANCHES) || veneer_prepare(as, code)) &&
           emit_code(as, code, true);
}

static void warn_of_code_in_data(Assembler *as, Span name) {
    if (as->file.gnu_idioms || assembling_gnu(as) || as->report.warnings)
        return;
    parser_warn(&as->parser, name, "an instruction among the data");
    parser_help(&as->parser, "put .text before the code");
}

static bool align_instruction(Assembler *as) {
    return !(as->section.pc & 3) || align_naturally(as, as->program->compressed ? 2 : 4);
}

bool insn_directive(Assembler *as, int unused) {
    (void)unused;
    Code code;
    return align_instruction(as) && insn_parse(&as->parser, &code) && statement_emit(as, &code);
}

static bool instruction(Assembler *as, Span name, Mnemonic mnemonic) {
    if (!align_instruction(as))
        return false;
    Code code;
    bool parsed = !mnemonic_exists(mnemonic) && compressed_exists(name)
                      ? compressed_parse(&as->parser, name, &code)
                      : instruction_parse(&as->parser, name, mnemonic, &code);
    if (parsed && !in_code(as))
        warn_of_code_in_data(as, name);
    if (BOARD_HAS_FRAME_BUFFERS && parser_means(&as->parser, MEANS_ANY_IMMEDIATE) && parsed &&
        needs_widening(&code))
        return emit_widened(as, &code);
    return parsed && statement_emit(as, &code);
}

void note_gnu_idiom(Assembler *as) {
    as->file.gnu_idioms = true;
    note_clue(&as->parser, CLUE_GNU_DIRECTIVE);
}

static bool run_directive(Assembler *as, const Directive *directive) {
    if (directive->flags & FOREIGN)
        note_gnu_idiom(as);
    return directive->run(as, directive->argument) &&
           (as->line.suspended || parser_expect_end(&as->parser));
}

static bool assignment(Assembler *as, Span name) {
    Value value;
    lex_next(&as->parser);
    return parse_expression(&as->parser, &value) && define_symbol(as, name, &value, true) &&
           parser_expect_end(&as->parser);
}

// Venus takes an instruction's word in its place.
static bool is_raw_word(const Parser *parser, Code *code) {
    Span text = parser->token.text;
    uint64_t word;
    if (text.length < 3 || text.start[0] != '0' || !strchr("xb", text.start[1]) ||
        *skip_blanks(span_end(text)) ||
        !span_digits((Span){text.start + 2, text.length - 2}, text.start[1] == 'x' ? 16 : 2, &word))
        return false;
    *code = (Code){.words = {(uint32_t)word}, .count = 1};
    return word <= UINT32_MAX && (word & 3) == 3 && isa_decode(code->words[0]).op != OP_ILLEGAL;
}

// RARS lets a list of data go on over the following lines.
static bool continue_list(Assembler *as, const char *start) {
    lex_from(&as->parser, start);
    if (!in_code(as))
        return list_directive(as, as->file.list_kind);
    Code code;
    if (!is_raw_word(&as->parser, &code))
        return parser_expected(&as->parser, "an instruction, a directive or a label");
    note_clue(&as->parser, CLUE_RAW_WORD);
    lex_next(&as->parser);
    return statement_emit(as, &code);
}

// In data, an unknown word is a value, unless what follows gives it away as a mistake.
static bool is_list_item(Assembler *as) {
    Token next = as->parser.token;
    if (in_code(as) || assembling_gnu(as))
        return false;
    return next.kind != TOKEN_NAME || (!find_directive(as, next.text) &&
                                       isa_find_register(next.text.start, next.text.length) < 0);
}

static bool operation(Assembler *as, Span name) {
    if (as->parser.token.kind == '=')
        return assignment(as, name);
    if (*name.start == '.' && !strncmp(name.start, ".cfi_", 5))
        return skip_rest(as, 0);
    Mnemonic word = find_word(as, name);
    const Symbol *macro = as->macros.has_macros ? symbol_find(as, name, SPACE_MACROS) : NULL;
    if (macro && macro->value != NO_DEFINITION &&
        (!mnemonic_exists(word) || macro_accepts(as, macro)))
        return macro_invoke(as, macro, name);
    if (word.op == OP_DIRECTIVE)
        return run_directive(as, &directives[word.pseudo]);
    if (*name.start == '.' && !name_is_defined(&as->parser, name))
        return directive_unknown(as, name);
    if (!mnemonic_exists(word) && as->macros.alternate && span_is(name, "local"))
        return skip_rest(as, 0);
    if (!mnemonic_exists(word) && is_list_item(as))
        return continue_list(as, name.start);
    return instruction(as, name, word);
}

static bool label(Assembler *as, Token name) {
    if (name.kind == TOKEN_NAME || is_digit_name(&as->parser, name.text))
        return define_label(as, name.text);
    note_clue(&as->parser, CLUE_GNU_FORM);
    if (strspn(name.text.start, "0123456789") == name.text.length)
        return define_numeric_label(as, name.text);
    return parser_fail(&as->parser, name.text, "a label cannot start with a digit");
}

// `.data:` is the directive, and `0:8` in a list is eight zeros.
static bool is_label(Assembler *as, Token first) {
    if (as->parser.token.kind != ':')
        return false;
    if (first.kind == TOKEN_NUMBER)
        return in_code(as) || !char_is(*skip_blanks(span_end(as->parser.token.text)), CHAR_DIGIT);
    const Directive *directive = *first.text.start == '.' ? find_directive(as, first.text) : NULL;
    return !directive || directive->run != text_directive;
}

// Where nothing is assembled, only the directives that may end that state are read.
static void skim(Assembler *as, unsigned flag) {
    Span word = statement_word(as->parser.token.text.start);
    const Directive *directive = find_directive(as, word);
    lex_from(&as->parser, span_end(word));
    if (directive && directive->flags & flag)
        run_directive(as, directive);
    else
        skip_rest(as, 0);
}

static void labels_and_operation(Assembler *as) {
    Parser *parser = &as->parser;
    while (lex_more(parser)) {
        Token first = parser->token;
        lex_next(parser);
        if ((first.kind == TOKEN_NAME || first.kind == TOKEN_NUMBER) && is_label(as, first)) {
            lex_next(parser);
            if (lex_accept(parser, ':'))
                note_clue(parser, CLUE_ODD_NAME);
            if (!label(as, first))
                return;
        } else {
            if (first.kind == TOKEN_NAME)
                operation(as, first.text);
            else
                continue_list(as, first.text.start);
            return;
        }
    }
}

void statement_standard(Assembler *as) {
    if (as->macros.nesting)
        record_statement(as);
    else if (as->conditions.skipped)
        skim(as, CONDITIONAL);
    else if (as->section.rank == RANK_DISCARDED)
        skim(as, ANYWHERE | CONDITIONAL);
    else if (as->line.went_on && as->parser.consumed == as->line.text)
        list_directive(as, as->file.list_kind);
    else
        labels_and_operation(as);
}
