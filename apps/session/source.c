// Makes the Session's program from source as it arrives, or again from the kept text.
#include "apps/session/source.h"

#include "apps/session/belongings.h"
#include "kernel/board.h"
#include "kernel/console.h"

#include <string.h>

enum { DIAGNOSTIC_BYTES = 240, ROOM_TO_RUN = 3072 };

static const char TYPED_NAME[] = "input";

static Source *const source = &session.source;
static Text *const text = &session.text;

static void announce(ProgramNews news, uint32_t count) {
    event_emit(&(Event){EVENT_PROGRAM, .program = {news, count}});
}

void source_invalidate(void) {
    session_reset();
    session.program = NULL;
    source->state = SOURCE_STALE;
    source->build = (Build){.arena = text->arena, .options = &session.options.assembler};
    source->errors = source->hidden_errors = 0;
    source->lost_input = source->feeding_console = source->has_run = false;
    arena_clear(text->arena);
    EACH_TOOL(tool) {
        if (tool->invalidated)
            tool->invalidated();
    }
}

void source_forget_program(void) {
    source->saved_as[0] = '\0';
    source->by_hand = false;
    source->machine = NULL;
    EACH_TOOL(tool) {
        if (tool->forget)
            tool->forget();
    }
}

void source_forget_all(void) {
    session_reset();
    const Sandbox *memory = &process_of_prompt()->sandbox;
    text_init(memory->base, memory->size);
    text->arena->slow_below = board.slow_below;
    source_invalidate();
    source_forget_program();
    source->state = SOURCE_EMPTY;
}

static void begin_program(void) {
    bool replaces = source->state != SOURCE_EMPTY;
    source_invalidate();
    belongings_pack();
    source_forget_program();
    bool undoable = text_clear();
    if (replaces && session.at_prompt)
        announce(undoable ? PROGRAM_REPLACED : PROGRAM_REPLACED_FOR_GOOD, 0);
    source->state = SOURCE_OPEN;
}

void source_discard(void) {
    if (source->state != SOURCE_EMPTY)
        begin_program();
    source->state = SOURCE_EMPTY;
}

void source_report(const Diagnostic *diagnostic) {
    bool is_error = diagnostic->severity == SEVERITY_ERROR;
    if (is_error && source->errors < UINT8_MAX)
        source->errors++;
    if (source->lost_input)
        return; // what is left of the source says nothing about what was written
    if (source->feeding_console && !console_can_print(DIAGNOSTIC_BYTES))
        source->hidden_errors += is_error;
    else
        event_diagnose(diagnostic);
}

// Errors wait for a paste to end: printing them would hold up reception, and they would scroll
// away.
static void begin_holding_errors(void) {
    source->feeding_console = source->build.assembler != NULL;
    if (source->feeding_console)
        asm_hold(source->build.assembler);
}

// Opens a program if none is open, and a file in it for the console's lines.
static bool open_console_file(void) {
    if (source->state != SOURCE_OPEN)
        begin_program();
    if (source->feeding_console)
        return true;
    TextFile *file = text_add_file(TYPED_NAME);
    if (file)
        file->root = file->typed = true;
    if (build_begin_source(&source->build, TYPED_NAME))
        begin_holding_errors();
    return source->feeding_console;
}

void source_feed(const char *bytes, size_t size) {
    if (!open_console_file())
        return;
    source->by_hand = false;
    text_append(bytes, size);
    asm_feed(source->build.assembler, bytes, size);
    text_notice_losses();
}

// The assembler cannot forget a line, so after a bad one it is given the earlier lines again.
bool source_add_line(const char *line, size_t size) {
    bool continues = source->state == SOURCE_OPEN;
    if (!open_console_file())
        return false;
    unsigned errors_before = asm_error_count(source->build.assembler);
    asm_feed(source->build.assembler, line, size);
    text_notice_losses();
    if (asm_error_count(source->build.assembler) != errors_before && !text->lost) {
        asm_flush(source->build.assembler);
        source_reopen();
        return false;
    }
    if (continues)
        text_begin_step();
    text_append(line, size);
    text_begin_step();
    text_notice_losses();
    source->by_hand = true;
    if (!text->lost)
        text_file(text_last_file())->edited = true;
    return true;
}

void source_mark_lost(void) {
    open_console_file();
    source->lost_input = true;
    TextFile *file = text_file(text_last_file());
    if (file)
        file->damaged = true;
}

bool source_is_open(void) {
    return source->state == SOURCE_OPEN;
}

bool source_has_errors(void) {
    return source_is_open() && source->build.assembler &&
           asm_error_count(source->build.assembler) != 0 && !source->lost_input;
}

bool source_claims_word(const char *word, size_t length) {
    return asm_is_mnemonic(word, length) || source_defines_word(word, length);
}

bool source_defines_word(const char *word, size_t length) {
    return source_is_open() && source->build.assembler &&
           asm_claims_word(source->build.assembler, word, length);
}

int source_add_file(const char *path) {
    if (source->state != SOURCE_OPEN)
        begin_program();
    source->feeding_console = false;
    bool is_kept = text_find(path) >= 0;
    TextFile *file = text_add_file(path);
    if (file) {
        file->root = true;
        file->absent = is_kept;
        if (!is_kept)
            text_copy_next_open();
    }
    int32_t result = build_add_file(&source->build, path);
    if (result >= 0)
        return 0;
    event_fail("cannot read %s: %s", path, file_error_text(result));
    source_abandon_paste();
    return STATUS_FAILED;
}

void source_abandon_paste(void) {
    TextPlace place;
    bool undone = text->undo->size != 0 && source_undo(false, &place);
    if (!undone)
        source_forget_all();
}

// The text moves as the program grows, so each name is copied into a block.
void source_feed_roots(Build *build) {
    for (int index = 0; text_file(index); index++) {
        if (!text_file(index)->root)
            continue;
        size_t size = text_file(index)->name_size;
        char *path = arena_alloc_small(build->arena, size);
        if (!path || !text_file(index)) {
            build->failed = true;
            return;
        }
        int32_t result = build_add_file(build, memcpy(path, text_file(index)->name, size));
        if (result < 0)
            build->options->report(&(Diagnostic){.file = path, .message = file_error_text(result)});
    }
}

void source_reopen(void) {
    source_invalidate();
    const TextFile *file, *last_root = NULL;
    for (int index = 0; (file = text_file(index)); index++) {
        source->lost_input |= file->damaged;
        last_root = file->root ? file : last_root;
    }
    source->state = last_root ? SOURCE_OPEN : SOURCE_EMPTY;
    bool is_typed = last_root && last_root->typed;
    source_feed_roots(&source->build);
    if (is_typed)
        begin_holding_errors();
}

// Where it is one or the other, spare text gives way to a guest's code cache and history: without a
// cache a program runs twenty times slower.
static void make_room_to_run(void) {
    Buffer room = {0};
    buffer_reserve(text->arena, &room, ROOM_TO_RUN);
    buffer_free(text->arena, &room);
}

static void finish(void) {
    source->feeding_console = false;
    if (source->build.assembler && (!session.options.assembler.choose || source->lost_input))
        asm_flush(source->build.assembler);
    source->build.failed |= source->lost_input;
    buffer_trim(text->arena, text->files);
    text_set_spare();
    session.program = build_finish(&source->build);
    source->state = session.program ? SOURCE_READY : SOURCE_FAILED;
    if (source->hidden_errors != 0)
        announce(PROGRAM_ERRORS_HIDDEN, source->hidden_errors);
    if (source->build.draft)
        source->machine = source->build.draft->machine;
    if (!session.program && source->errors == 0 && !source->lost_input && !console_interrupted())
        source->errors = 1; // the choice of a machine gives its own diagnostic
    if (session.program)
        make_room_to_run();
    announce(session.program ? PROGRAM_ASSEMBLED : PROGRAM_FAILED, source->errors);
    text_notice_losses();
}

bool source_assembles(void) {
    if (source->state == SOURCE_STALE)
        source_reopen();
    if (source->state == SOURCE_OPEN)
        finish();
    return session.program != NULL;
}

static void explain_failure(void) {
    if (source->lost_input)
        event_diagnose(&(Diagnostic){
            .message = "input was lost, so this program is damaged and will not run",
            .help = "paste it again, with XON/XOFF flow control or a delay after each line"});
    else if (source->errors == 0)
        event_fail("the program was not read to its end");
    else
        announce(PROGRAM_REFUSED, source->errors);
}

// Errors that were shown a while ago are shown again, by assembling again.
const Program *session_program(void) {
    text_notice_losses();
    if (source->state == SOURCE_FAILED && session.at_prompt && !text->lost)
        source_invalidate();
    if (!source_assembles() && source->state == SOURCE_EMPTY)
        event_fail("there is no program: paste one, type edit, or load FILE");
    if (source->state == SOURCE_FAILED)
        explain_failure();
    return session.program;
}

int session_failure(void) {
    return source->state == SOURCE_FAILED && source->errors != 0 ? STATUS_ASSEMBLY_ERROR
                                                                 : STATUS_FAILED;
}
