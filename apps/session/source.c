// Makes the Session's program from source that is typed, pasted or read from files.
#include "apps/session/source.h"

#include "apps/session/held.h"
#include "kernel/board.h"
#include "kernel/console.h"

#include <string.h>

enum { DIAGNOSTIC_BYTES = 240, ROOM_TO_RUN = 3072 };

static Source *const source = &session.source;

static void announce(ProgramNews news, uint32_t count) {
    event_emit(&(Event){EVENT_PROGRAM, .program = {news, count}});
}

static void start_program(size_t reserved) {
    session_reset();
    EACH_TOOL(tool) {
        if (tool->forget)
            tool->forget();
    }
    const Sandbox *memory = &process_of_prompt()->sandbox;
    source->build = (Build){.arena = arena_create(memory->base, memory->size - reserved),
                            .options = &session.options.assembler};
    source->build.arena->slow_below = board.slow_below;
    session.program = NULL;
    source->held = (Buffer){.spare = true};
    source->errors = source->hidden_errors = 0;
    source->lost_input = source->feeding_console = false;
    source->state = SOURCE_OPEN;
}

void source_discard(void) {
    start_program(0);
    source->state = SOURCE_EMPTY;
}

void source_report(const Diagnostic *diagnostic) {
    bool is_error = diagnostic->severity == SEVERITY_ERROR;
    source->errors += is_error && source->errors < UINT8_MAX;
    if (source->lost_input)
        return; // what is left of the source says nothing about what was written
    if (source->feeding_console && source->hidden_errors == 0 &&
        held_add(&source->held, diagnostic))
        return;
    if (source->feeding_console && !console_can_print(source->held.size + DIAGNOSTIC_BYTES)) {
        source->hidden_errors += is_error;
        return;
    }
    held_emit(&source->held);
    event_diagnose(diagnostic);
}

// Opens a program if none is open, and a file in it for the console's lines.
static bool open_console_file(void) {
    if (source->state != SOURCE_OPEN)
        start_program(0);
    if (!source->feeding_console && build_begin_source(&source->build, "input")) {
        source->feeding_console = true;
        buffer_reserve(source->build.arena, &source->held, LIMIT_HELD_ERROR_BYTES);
    }
    return source->feeding_console;
}

void source_feed(const char *bytes, size_t size) {
    if (open_console_file())
        asm_feed(source->build.assembler, bytes, size);
}

void source_mark_lost(void) {
    open_console_file();
    source->lost_input = true;
}

bool source_is_open(void) {
    return source->state == SOURCE_OPEN;
}

bool source_has_errors(void) {
    return source->state == SOURCE_OPEN && source->errors != 0 && !source->lost_input;
}

bool source_claims_word(const char *word, size_t length) {
    return asm_is_mnemonic(word, length) || source_defines_word(word, length);
}

bool source_defines_word(const char *word, size_t length) {
    return source->state == SOURCE_OPEN && source->build.assembler &&
           asm_claims_word(source->build.assembler, word, length);
}

// Where it is one or the other, the source text gives way to a guest's code cache and history:
// without a cache a program runs twenty times slower.
static void make_room_to_run(void) {
    Buffer room = {0};
    buffer_reserve(source->build.arena, &room, ROOM_TO_RUN);
    buffer_free(source->build.arena, &room);
}

static void finish(void) {
    source->feeding_console = false;
    held_emit(&source->held);
    buffer_free(source->build.arena, &source->held);
    if (source->hidden_errors != 0)
        announce(PROGRAM_ERRORS_HIDDEN, source->hidden_errors);
    source->build.failed |= source->lost_input;
    session.program = build_finish(&source->build);
    source->state = session.program ? SOURCE_READY : SOURCE_FAILED;
    if (session.program)
        make_room_to_run();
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

const Program *session_program(void) {
    if (source->state == SOURCE_OPEN)
        finish();
    if (source->state == SOURCE_EMPTY)
        event_fail("there is no program: paste one, or load FILE");
    if (source->state == SOURCE_FAILED)
        explain_failure();
    return session.program;
}

const Program *session_source(void) {
    if (source->state == SOURCE_OPEN)
        finish();
    return source->state == SOURCE_EMPTY || source->lost_input ? NULL : source->build.draft;
}

int session_failure(void) {
    return source->state == SOURCE_FAILED && source->errors != 0 ? STATUS_ASSEMBLY_ERROR
                                                                 : STATUS_FAILED;
}

// Copies the first file's name and lines to the end of the prompt's memory, where a new arena
// can leave them alone. NULL if the text was not kept or there is no room.
static char *set_source_aside(size_t *size) {
    const char *name = program_file_name(session.program, 0), *text;
    size_t length, name_size = strlen(name) + 1;
    *size = name_size;
    for (SourceLine at = {0, 1}; program_line_text(session.program, at, &length); at.line++)
        *size += length + 1;
    char *copy = *size > name_size && *size < arena_room(source->build.arena)
                     ? arena_alloc(source->build.arena, *size)
                     : NULL;
    if (!copy || !program_line_text(session.program, (SourceLine){0, 1}, &length))
        return NULL;
    char *end = stpcpy(copy, program_file_name(session.program, 0)) + 1;
    for (SourceLine at = {0, 1}; (text = program_line_text(session.program, at, &length));
         at.line++) {
        end = (char *)memcpy(end, text, length) + length;
        *end++ = '\n';
    }
    const Sandbox *memory = &process_of_prompt()->sandbox;
    return memmove(memory->base + memory->size - *size, copy, *size);
}

// Line 0 replaces nothing.
static bool reassemble(const char *copy, size_t size, uint32_t line, const char *replacement) {
    start_program(size);
    const char *next = copy + strlen(copy) + 1, *end = copy + size;
    bool begun = build_begin_source(&source->build, copy);
    for (uint32_t number = 1; begun && next < end; number++) {
        const char *line_end = memchr(next, '\n', (size_t)(end - next));
        if (number == line)
            asm_feed(source->build.assembler, replacement, strlen(replacement));
        else
            asm_feed(source->build.assembler, next, (size_t)(line_end - next));
        asm_feed(source->build.assembler, "\n", 1);
        next = line_end + 1;
    }
    finish();
    return session.program != NULL;
}

int session_edit(uint32_t line, const char *text) {
    size_t size;
    if (!session_program())
        return session_failure();
    if (source->build.files != 1 || source->build.loaded)
        return event_fail("only a program of one source file can be edited");
    if (!program_line_text(session.program, (SourceLine){0, line}, &size))
        return event_fail("there is no line %u, or the source needs more RAM to be kept", line);
    session_reset();
    const char *copy = set_source_aside(&size);
    if (!copy)
        return event_fail("editing this program needs more RAM");
    if (reassemble(copy, size, line, text))
        return 0;
    reassemble(copy, size, 0, NULL);
    event_diagnose(&(Diagnostic){SEVERITY_NOTE, .message = "the line was left as it was"});
    return STATUS_ASSEMBLY_ERROR;
}

int source_add_file(const char *path) {
    if (source->state != SOURCE_OPEN)
        start_program(0);
    source->feeding_console = false;
    int32_t result = build_add_file(&source->build, path);
    if (result >= 0)
        return 0;
    source_discard();
    return event_fail("cannot read %s: %s", path, file_error_text(result));
}
