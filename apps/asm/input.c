// Where lines come from: a stack of files, macros and repeats. Nothing here recurses, so depth
// costs arena and not the C stack, and every line is assembled from the one line buffer.
#include "apps/asm/assembler.h"
#include "kernel/lib/bytes.h"

enum { READ_BYTES = BY_RAM(128, 2048, 32768), LINES_PER_POLL = 2048 };
enum { MARKS_LINES = BY_RAM(false, true, true) }; // what a tiny board can keep is quick to search

bool input_charge(Assembler *as, uint64_t bytes) {
    if (bytes > LIMIT_EXPANDED_BYTES - as->expanded_bytes)
        return stop_at_limit(as, (Span){0}, "bytes of text made by macros, .rept and .eqv",
                             LIMIT_EXPANDED_BYTES);
    as->expanded_bytes += bytes;
    return true;
}

static bool push(Assembler *as, FrameKind kind) {
    if (!append(as, &as->stack, (Span){(const char *)&as->frame, sizeof as->frame}))
        return false;
    as->frame = (Frame){.kind = kind,
                        .base = as->stack.size,
                        .cursor = as->stack.size,
                        .at = as->frame.at,
                        .origin = as->frame.origin,
                        .is_origin = as->frame.is_origin && kind != FRAME_MACRO};
    as->macro_depth += kind == FRAME_MACRO || kind == FRAME_REPEAT;
    as->include_depth += kind == FRAME_FILE;
    if (kind == FRAME_FILE)
        as->frame.file.handle = -1;
    return true;
}

// Statements after a semicolon wait in a frame of their own.
static bool suspend_line(Assembler *as) {
    const char *end = skip_statement(as->parser.token.text.start);
    as->line_suspended = true;
    if (*end != ';' || !*skip_blanks(end + 1))
        return true;
    Span rest = {end + 1, strlen(end + 1)};
    return input_charge(as, rest.length / 8) && push(as, FRAME_REST) &&
           append(as, &as->stack, rest);
}

bool input_push(Assembler *as, FrameKind kind) {
    if (kind == FRAME_FILE && as->include_depth >= LIMIT_INCLUDE_DEPTH)
        return stop_at_limit(as, (Span){0}, "includes within includes", LIMIT_INCLUDE_DEPTH);
    if (kind != FRAME_FILE && as->macro_depth >= LIMIT_MACRO_DEPTH)
        return stop_at_limit(as, (Span){0}, "macros within macros", LIMIT_MACRO_DEPTH);
    report_statement(as);
    return suspend_line(as) && push(as, kind);
}

bool input_parent(const Assembler *as, Frame *frame) {
    if (!frame->base)
        return false;
    memcpy(frame, as->stack.bytes + frame->base - sizeof *frame, sizeof *frame);
    return true;
}

static void close_handle(Assembler *as) {
    if (as->frame.kind == FRAME_FILE && as->frame.file.handle >= 0) {
        as->options->files->close(as->frame.file.handle);
        as->frame.file.handle = -1;
    }
}

void input_pop(Assembler *as) {
    close_handle(as);
    as->macro_depth -= as->frame.kind == FRAME_MACRO || as->frame.kind == FRAME_REPEAT;
    as->include_depth -= as->frame.kind == FRAME_FILE;
    as->stack.size = as->frame.base - sizeof as->frame;
    input_parent(as, &as->frame);
}

bool input_open(Assembler *as, const char *name, int32_t handle) {
    Frame *frame = &as->frame;
    *frame = (Frame){.kind = FRAME_FILE,
                     .base = frame->base,
                     .cursor = frame->base,
                     .at = frame->at,
                     .is_origin = !as->macro_depth,
                     .origin = frame->origin,
                     .file.handle = handle};
    if (as->file_count >= LIMIT_SOURCE_FILES)
        return stop_at_limit(as, (Span){0}, "source files", LIMIT_SOURCE_FILES);
    if (!(frame->file.source = program_add_file(as->program, name)))
        return out_of_memory(as);
    frame->at = (SourceLine){as->file_count++, 0};
    return true;
}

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
}

static void assemble_statements(Assembler *as) {
    Parser *parser = &as->parser;
    const char *first = quick_statement(as);
    for (const char *next = first; next; next = parser->token.text.start + 1) {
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
            explain_failure(as, next != first);
        report_statement(as);
        if (failed || as->line_suspended || as->stopped || *parser->token.text.start != ';')
            return;
    }
}

static void poll(Assembler *as) {
    as->lines_until_poll = LINES_PER_POLL;
    if (as->options->interrupted && as->options->interrupted())
        as->stopped = true;
}

static void assemble_line(Assembler *as, bool rewritten) {
    as->line[as->line_length] = '\0';
    as->line_rewritten = rewritten || as->line_went_on;
    as->line_suspended = false;
    if (as->frame.is_origin)
        as->frame.origin = as->frame.at;
    if (as->program->listing)
        listing_add_line(as);
    if (as->line_too_long)
        parser_past_limit(&as->parser, (Span){0}, "bytes in a line", LIMIT_LINE_BYTES);
    else if (as->line_length && !as->file.ended && (!as->file.has_texts || substitute_texts(as)))
        assemble_statements(as);
    if (as->file.nesting)
        record_line_end(as);
    if (as->parser.problem.present)
        report_statement(as);
    as->line_length = 0;
    as->line_went_on = as->line_goes_on;
    as->line_ready = as->line_too_long = as->line_goes_on = false;
    // A label that alignment may still move must not be used yet.
    if (as->fixups.size > as->sweep_due && !as->fresh_label && !as->stopped)
        fixups_sweep(as);
    if (!as->lines_until_poll--)
        poll(as);
}

static void count_file_line(Assembler *as) {
    Frame *frame = &as->frame;
    if (++frame->at.line % LINES_PER_START == 0 && MARKS_LINES)
        program_mark_line(as->program, frame->file.source, frame->file.offset);
    if (!as->macro_depth)
        as->macro_uses = 0;
}

// Gives how many bytes were used; line_ready tells whether they ended a line.
static size_t take_bytes(Assembler *as, const char *bytes, size_t size) {
    size_t used = reader_take(as, bytes, size);
    as->frame.file.offset += used;
    if (as->line_ready && !as->line_went_on)
        count_file_line(as);
    return used;
}

static void report_for_file(Assembler *as) {
    SourceLine line = {as->frame.at.file, as->frame.at.line + 1};
    report_at(as, line, (Span){0});
}

// Where to copy that many more bytes of the file, if they are being kept.
static uint8_t *admit_bytes(Assembler *as, size_t size) {
    if (size > LIMIT_SOURCE_BYTES - as->source_bytes) {
        stop_at_limit(as, (Span){0}, "bytes of source", LIMIT_SOURCE_BYTES);
        report_for_file(as);
        return NULL;
    }
    as->source_bytes += size;
    return program_extend_source(as->program, as->frame.file.source, size);
}

static void read_block(Assembler *as) {
    Frame *frame = &as->frame;
    as->stack.size = frame->cursor = frame->base;
    uint8_t *block = grow(as, &as->stack, READ_BYTES);
    int32_t count = block ? as->options->files->read(frame->file.handle, block, READ_BYTES) : 0;
    as->stack.size = frame->base + MAX_OF(count, 0);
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
        memcpy(kept, as->stack.bytes + frame->base, count);
}

// A last line need not end in a newline.
static bool take_last_line(Assembler *as) {
    if (as->line_length || as->line_went_on) {
        take_bytes(as, "\r", 1);
        return true;
    }
    if (reader_in_comment(as)) {
        parser_fail(&as->parser, (Span){0}, "a /* comment is never closed");
        report_at(as, as->frame.at, (Span){0});
    }
    return false;
}

static bool next_file_line(Assembler *as) {
    Frame *frame = &as->frame;
    while (!as->line_ready && !as->stopped) {
        if (frame->cursor < as->stack.size)
            frame->cursor += take_bytes(as, (const char *)as->stack.bytes + frame->cursor,
                                        as->stack.size - frame->cursor);
        else if (frame->file.handle >= 0)
            read_block(as);
        else
            return frame->base && take_last_line(as);
    }
    return as->line_ready;
}

static bool next_rest(Assembler *as) {
    as->line_length = as->stack.size - as->frame.cursor;
    memcpy(as->line, as->stack.bytes + as->frame.cursor, as->line_length);
    input_pop(as);
    return true;
}

void input_run(Assembler *as) {
    while (!as->stopped) {
        FrameKind kind = as->frame.kind;
        if (kind == FRAME_FILE   ? next_file_line(as)
            : kind == FRAME_REST ? next_rest(as)
                                 : expand_line(as))
            assemble_line(as, kind != FRAME_FILE);
        else if (as->frame.base)
            input_pop(as);
        else
            return;
    }
}

void input_feed(Assembler *as, const char *bytes, size_t size) {
    uint8_t *kept = size && as->frame.file.source ? admit_bytes(as, size) : NULL;
    if (kept)
        memcpy(kept, bytes, size);
    for (size_t used = 0; used < size && !as->stopped;) {
        used += take_bytes(as, bytes + used, size - used);
        if (as->line_ready)
            assemble_line(as, false);
        if (as->frame.base)
            input_run(as);
    }
    while (as->frame.base)
        input_pop(as);
}

void input_close(Assembler *as) {
    while (!as->stopped && take_last_line(as)) {
        assemble_line(as, false);
        input_run(as);
    }
    while (as->frame.base)
        input_pop(as);
    close_handle(as);
    as->line[0] = '\0';
    buffer_free(as->arena, &as->stack);
}
