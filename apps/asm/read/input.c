// Where lines come from: a stack of files, macros and repeats. Nothing here recurses, so depth
// costs arena and not the C stack, and every line is assembled from the one line buffer.
#include "apps/asm/assembler.h"
#include "kernel/lib/bytes.h"

enum { LINES_PER_POLL = 2048 };

bool input_charge(Assembler *as, uint64_t bytes) {
    if (bytes > LIMIT_EXPANDED_BYTES - as->input.expanded_bytes)
        return stop_at_limit(as, (Span){0}, "bytes of text made by macros, .rept and .eqv",
                             LIMIT_EXPANDED_BYTES);
    as->input.expanded_bytes += bytes;
    return true;
}

static bool push(Assembler *as, InputKind kind) {
    if (!append(as, &as->input.stack,
                (Span){(const char *)&as->input.frame, sizeof as->input.frame}))
        return false;
    as->input.frame = (InputFrame){.kind = kind,
                                   .base = as->input.stack.size,
                                   .cursor = as->input.stack.size,
                                   .at = as->input.frame.at,
                                   .origin = as->input.frame.origin,
                                   .is_origin = as->input.frame.is_origin && kind != FRAME_MACRO};
    as->input.macro_depth += kind == FRAME_MACRO || kind == FRAME_REPEAT;
    as->input.include_depth += kind == FRAME_FILE;
    if (kind == FRAME_FILE)
        as->input.frame.file.handle = -1;
    return true;
}

// Statements after a semicolon wait in a frame of their own.
static bool suspend_line(Assembler *as) {
    const char *end = skip_statement(as->parser.token.text.start);
    as->line.suspended = true;
    if (*end != ';' || !*skip_blanks(end + 1))
        return true;
    Span rest = {end + 1, strlen(end + 1)};
    return input_charge(as, rest.length / 8) && push(as, FRAME_REST) &&
           append(as, &as->input.stack, rest);
}

bool input_push(Assembler *as, InputKind kind) {
    if (kind == FRAME_FILE && as->input.include_depth >= LIMIT_INCLUDE_DEPTH)
        return stop_at_limit(as, (Span){0}, "includes within includes", LIMIT_INCLUDE_DEPTH);
    if (kind != FRAME_FILE && as->input.macro_depth >= LIMIT_MACRO_DEPTH)
        return stop_at_limit(as, (Span){0}, "macros within macros", LIMIT_MACRO_DEPTH);
    report_statement(as);
    return suspend_line(as) && push(as, kind);
}

bool input_parent(const Assembler *as, InputFrame *frame) {
    if (!frame->base)
        return false;
    memcpy(frame, as->input.stack.bytes + frame->base - sizeof *frame, sizeof *frame);
    return true;
}

static void close_handle(Assembler *as) {
    if (as->input.frame.kind == FRAME_FILE && as->input.frame.file.handle >= 0) {
        as->options->files->close(as->input.frame.file.handle);
        as->input.frame.file.handle = -1;
    }
}

void input_pop(Assembler *as) {
    close_handle(as);
    as->input.macro_depth -=
        as->input.frame.kind == FRAME_MACRO || as->input.frame.kind == FRAME_REPEAT;
    as->input.include_depth -= as->input.frame.kind == FRAME_FILE;
    as->input.stack.size = as->input.frame.base - sizeof as->input.frame;
    input_parent(as, &as->input.frame);
}

bool input_open(Assembler *as, const char *name, int32_t handle) {
    InputFrame *frame = &as->input.frame;
    *frame = (InputFrame){.kind = FRAME_FILE,
                          .base = frame->base,
                          .cursor = frame->base,
                          .at = frame->at,
                          .is_origin = !as->input.macro_depth,
                          .origin = frame->origin,
                          .file.handle = handle};
    if (as->input.file_count >= LIMIT_SOURCE_FILES)
        return stop_at_limit(as, (Span){0}, "source files", LIMIT_SOURCE_FILES);
    if (!(frame->file.source = program_add_file(as->program, name)))
        return out_of_memory(as);
    frame->at = (SourceLine){as->input.file_count++, 0};
    return true;
}

// Every dialect has .dialect, whether or not its own directives start with a dot.
static bool is_dialect_line(const Assembler *as) {
    return as->parser.syntax->statement != statement_standard &&
           span_is(as->parser.token.text, ".dialect");
}

static void explain_failure(Assembler *as, bool after_semicolon) {
    if (after_semicolon && !as->file.gnu_idioms && !assembling_gnu(as) && !as->stopped) {
        as->parser.problem.help[0] = '\0';
        parser_help(&as->parser, "; separates statements; a comment starts with #");
    }
    dialect_suggest(as);
    preprocess_advise(as);
}

static void assemble_statements(Assembler *as) {
    Parser *parser = &as->parser;
    for (const char *next = as->line.text;; next = parser->token.text.start + 1) {
        lex_from(parser, next);
        if (is_dialect_line(as)) {
            lex_next(parser);
            dialect_directive(as, 0);
        } else if (parser->token.kind != TOKEN_END ||
                   (*parser->token.text.start == '#' && parser->syntax->comment != '#')) {
            parser->syntax->statement(as);
        }
        bool failed = parser_failed(parser);
        if (failed)
            explain_failure(as, next != as->line.text);
        if (parser->problem.present)
            report_statement(as);
        if (failed || as->line.suspended || as->stopped || *parser->token.text.start != ';')
            return;
    }
}

static void poll(Assembler *as) {
    as->input.lines_until_poll = LINES_PER_POLL;
    if (as->options->interrupted && as->options->interrupted()) {
        choice_close(as);
        as->stopped = true;
    }
}

static void assemble_line(Assembler *as, bool rewritten) {
    as->line.text[as->line.length] = '\0';
    as->line.rewritten = rewritten || as->line.went_on;
    as->line.suspended = false;
    if (as->input.frame.is_origin)
        as->input.frame.origin = as->input.frame.at;
    if (as->program->listing)
        listing_add_line(as);
    if (as->line.is_note)
        preprocess_note(as);
    if (as->line.too_long)
        parser_past_limit(&as->parser, (Span){0}, "bytes in a line", LIMIT_LINE_BYTES);
    else if (as->line.length && !as->file.ended && (!as->macros.has_texts || substitute_texts(as)))
        assemble_statements(as);
    if (as->macros.nesting)
        record_line_end(as);
    if (as->parser.problem.present)
        report_statement(as);
    as->line.length = 0;
    as->line.went_on = as->line.goes_on;
    as->line.is_note = as->line.ready = as->line.too_long = as->line.goes_on = false;
    // A label that alignment may still move must not be used yet.
    if (as->fixups.list.size > as->fixups.sweep_due && !as->names.fresh_label && !as->stopped)
        fixups_sweep(as);
    if (!as->input.lines_until_poll--)
        poll(as);
}

static void count_file_line(Assembler *as) {
    InputFrame *frame = &as->input.frame;
    if (++frame->at.line % LINES_PER_START == 0 && BOARD_HAS_LINE_INDEX)
        program_mark_line(as->program, frame->file.source, frame->file.offset);
    if (!as->input.macro_depth)
        as->macros.uses = 0;
}

// Gives how many bytes were used; line_ready tells whether they ended a line.
static size_t take_bytes(Assembler *as, const char *bytes, size_t size) {
    size_t used = reader_take(as, bytes, size);
    as->input.frame.file.offset += used;
    if (as->line.ready && !as->line.went_on)
        count_file_line(as);
    if (as->file.preprocessed && as->line.ready && as->line.length)
        preprocess_join(as);
    return used;
}

static void report_for_file(Assembler *as) {
    SourceLine line = {as->input.frame.at.file, as->input.frame.at.line + 1};
    report_at(as, line, (Span){0});
}

// Counts that many more bytes of the file. Returns where to copy them, if its text is being kept.
static uint8_t *admit_bytes(Assembler *as, size_t size) {
    if (size > LIMIT_SOURCE_BYTES - as->input.source_bytes) {
        stop_at_limit(as, (Span){0}, "bytes of source", LIMIT_SOURCE_BYTES);
        report_for_file(as);
        return NULL;
    }
    as->input.source_bytes += size;
    return program_extend_source(as->program, as->input.frame.file.source, size);
}

static void read_block(Assembler *as) {
    InputFrame *frame = &as->input.frame;
    as->input.stack.size = frame->cursor = frame->base;
    uint8_t *block = grow(as, &as->input.stack, ASM_READ_BYTES);
    int32_t count = block ? as->options->files->read(frame->file.handle, block, ASM_READ_BYTES) : 0;
    as->input.stack.size = frame->base + MAX_OF(count, 0);
    if (count < 0) {
        parser_fail(&as->parser, (Span){0}, "cannot read the file: %s", file_error_text(count));
        as->stopped = true;
    }
    if (count <= 0) {
        report_for_file(as);
        close_handle(as);
        return;
    }
    uint8_t *kept = admit_bytes(as, count);
    if (kept)
        memcpy(kept, as->input.stack.bytes + frame->base, count);
}

// A last line need not end in a newline.
static bool take_last_line(Assembler *as) {
    if (as->line.length || as->line.went_on) {
        take_bytes(as, "\r", 1);
        as->line.ready = true;
        return true;
    }
    if (reader_in_comment(as)) {
        parser_fail(&as->parser, (Span){0}, "a /* comment is never closed");
        report_at(as, as->input.frame.at, (Span){0});
    }
    return false;
}

static bool next_file_line(Assembler *as) {
    InputFrame *frame = &as->input.frame;
    while (!as->line.ready && !as->stopped) {
        if (frame->cursor < as->input.stack.size)
            frame->cursor += take_bytes(as, (const char *)as->input.stack.bytes + frame->cursor,
                                        as->input.stack.size - frame->cursor);
        else if (frame->file.handle >= 0)
            read_block(as);
        else
            return frame->base && take_last_line(as);
    }
    return as->line.ready;
}

static bool next_rest(Assembler *as) {
    as->line.length = as->input.stack.size - as->input.frame.cursor;
    memcpy(as->line.text, as->input.stack.bytes + as->input.frame.cursor, as->line.length);
    input_pop(as);
    return true;
}

void input_run(Assembler *as) {
    while (!as->stopped) {
        InputKind kind = as->input.frame.kind;
        if (kind == FRAME_FILE   ? next_file_line(as)
            : kind == FRAME_REST ? next_rest(as)
                                 : expand_line(as))
            assemble_line(as, kind != FRAME_FILE);
        else if (as->input.frame.base)
            input_pop(as);
        else
            return;
    }
}

void input_feed(Assembler *as, const char *bytes, size_t size) {
    uint8_t *kept = size && as->input.frame.file.source ? admit_bytes(as, size) : NULL;
    if (kept)
        memcpy(kept, bytes, size);
    for (size_t used = 0; used < size && !as->stopped;) {
        used += take_bytes(as, bytes + used, size - used);
        if (as->line.ready)
            assemble_line(as, false);
        if (as->input.frame.base)
            input_run(as);
    }
    while (as->input.frame.base)
        input_pop(as);
}

void input_close(Assembler *as) {
    while (!as->stopped && take_last_line(as)) {
        assemble_line(as, false);
        input_run(as);
    }
    while (as->input.frame.base)
        input_pop(as);
    close_handle(as);
    as->line.text[0] = '\0';
    buffer_free(as->arena, &as->input.stack);
}
