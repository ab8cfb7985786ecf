#include "apps/session/source.h"

#include "apps/load/build.h"
#include "apps/session/options.h"
#include "apps/session/process/process.h"
#include "apps/session/session.h"
#include "apps/ui/commands.h"
#include "kernel/board.h"
#include "kernel/console.h"

#include <string.h>
#include <strings.h>

enum { QUEUE_BYTES = BY_RAM(512, 16384, 65536), DIAGNOSTIC_BYTES = 240, ROOM_TO_RUN = 3072 };

typedef enum { SOURCE_EMPTY, SOURCE_OPEN, SOURCE_READY, SOURCE_FAILED } SourceState;

static Build build;
static const Program *program;
// Errors found in a paste wait here: printing them would hold up reception, and they would scroll
// away. The arena may take it for the program.
static Buffer queue;
static uint8_t state, errors, hidden_errors;
static bool lost_input, feeding_console;

static void start_program(size_t reserved) {
    session_reset();
    EACH_TOOL(tool) {
        if (tool->forget)
            tool->forget();
    }
    const Sandbox *memory = &process_of_prompt()->sandbox;
    build = (Build){.arena = arena_create(memory->base, memory->size - reserved),
                    .options = &options.assembler};
    build.arena->slow_below = board.slow_below;
    program = NULL;
    queue = (Buffer){.spare = true};
    errors = hidden_errors = 0;
    lost_input = feeding_console = false;
    state = SOURCE_OPEN;
}

void source_discard(void) {
    start_program(0);
    state = SOURCE_EMPTY;
}

static void queue_byte(char byte) {
    if (queue.size < queue.capacity)
        queue.bytes[queue.size++] = (uint8_t)byte;
}

static bool enqueue(const Diagnostic *diagnostic) {
    uint32_t size = queue.size;
    console_divert(queue_byte);
    diagnostic_print(stdout, diagnostic);
    console_divert(NULL);
    if (queue.size < queue.capacity)
        return true;
    queue.size = size;
    return false;
}

static void print_queue(void) {
    if (queue.size == 0)
        return;
    console_fresh_line();
    fwrite(queue.bytes, 1, queue.size, stdout);
    queue.size = 0;
}

void source_report(const Diagnostic *diagnostic) {
    bool is_error = diagnostic->severity == SEVERITY_ERROR;
    errors += is_error && errors < UINT8_MAX;
    if (lost_input)
        return; // what is left of the source says nothing about what was written
    if (feeding_console && hidden_errors == 0 && enqueue(diagnostic))
        return;
    if (feeding_console && !console_can_print(queue.size + DIAGNOSTIC_BYTES)) {
        hidden_errors += is_error;
        return;
    }
    print_queue();
    shell_diagnose(diagnostic);
}

// Opens a program if none is open, and a file in it for the console's lines.
static bool open_console_file(void) {
    if (state != SOURCE_OPEN)
        start_program(0);
    if (!feeding_console && build_begin_source(&build, "input")) {
        feeding_console = true;
        buffer_reserve(build.arena, &queue, QUEUE_BYTES);
    }
    return feeding_console;
}

void source_feed(const char *bytes, size_t size) {
    if (open_console_file())
        asm_feed(build.assembler, bytes, size);
}

void source_mark_lost(void) {
    open_console_file();
    lost_input = true;
}

bool source_is_open(void) {
    return state == SOURCE_OPEN;
}

bool source_has_errors(void) {
    return state == SOURCE_OPEN && errors != 0 && !lost_input;
}

bool source_claims_word(const char *word, size_t length) {
    return asm_is_mnemonic(word, length) || source_defines_word(word, length);
}

bool source_defines_word(const char *word, size_t length) {
    return state == SOURCE_OPEN && build.assembler &&
           asm_claims_word(build.assembler, word, length);
}

// Where it is one or the other, the source text gives way to a guest's code cache and history:
// without a cache a program runs twenty times slower.
static void make_room_to_run(void) {
    Buffer room = {0};
    buffer_reserve(build.arena, &room, ROOM_TO_RUN);
    buffer_free(build.arena, &room);
}

static void finish(void) {
    feeding_console = false;
    print_queue();
    buffer_free(build.arena, &queue);
    if (hidden_errors != 0)
        printf("(%d more errors came too fast to show)\n", hidden_errors);
    build.failed |= lost_input;
    program = build_finish(&build);
    state = program ? SOURCE_READY : SOURCE_FAILED;
    if (program)
        make_room_to_run();
}

static void explain_failure(void) {
    if (lost_input)
        shell_fail(
            "input was lost, so this program is damaged and will not run\n"
            "   help: paste it again, with XON/XOFF flow control or a delay after each line");
    else if (errors == 0)
        shell_fail("the program was not read to its end");
    else
        printf("%d error%s; nothing was run\n", errors, errors == 1 ? "" : "s");
}

const Program *session_program(void) {
    if (state == SOURCE_OPEN)
        finish();
    if (state == SOURCE_EMPTY)
        shell_fail("there is no program: paste one, or load FILE");
    if (state == SOURCE_FAILED)
        explain_failure();
    return program;
}

const Program *session_source(void) {
    if (state == SOURCE_OPEN)
        finish();
    return state == SOURCE_EMPTY || lost_input ? NULL : build.draft;
}

const Program *session_current_program(void) {
    return program;
}

int session_failure(void) {
    return state == SOURCE_FAILED && errors != 0 ? STATUS_ASSEMBLY_ERROR : STATUS_FAILED;
}

// Copies the first file's name and lines to the end of the prompt's memory, where a new arena
// can leave them alone. NULL if the text was not kept or there is no room.
static char *set_source_aside(size_t *size) {
    const char *name = program_file_name(program, 0), *text;
    size_t length, name_size = strlen(name) + 1;
    *size = name_size;
    for (SourceLine at = {0, 1}; program_line_text(program, at, &length); at.line++)
        *size += length + 1;
    char *copy = *size > name_size && *size < arena_room(build.arena)
                     ? arena_alloc(build.arena, *size)
                     : NULL;
    if (!copy || !program_line_text(program, (SourceLine){0, 1}, &length))
        return NULL;
    char *end = stpcpy(copy, program_file_name(program, 0)) + 1;
    for (SourceLine at = {0, 1}; (text = program_line_text(program, at, &length)); at.line++) {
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
    bool begun = build_begin_source(&build, copy);
    for (uint32_t number = 1; begun && next < end; number++) {
        const char *line_end = memchr(next, '\n', (size_t)(end - next));
        if (number == line)
            asm_feed(build.assembler, replacement, strlen(replacement));
        else
            asm_feed(build.assembler, next, (size_t)(line_end - next));
        asm_feed(build.assembler, "\n", 1);
        next = line_end + 1;
    }
    finish();
    return program != NULL;
}

int session_edit(uint32_t line, const char *text) {
    size_t size;
    if (!session_program())
        return session_failure();
    if (build.files != 1 || build.loaded)
        return shell_fail("only a program of one source file can be edited");
    if (!program_line_text(program, (SourceLine){0, line}, &size))
        return shell_fail("there is no line %u, or the source needs more RAM to be kept", line);
    session_reset();
    const char *copy = set_source_aside(&size);
    if (!copy)
        return shell_fail("editing this program needs more RAM");
    if (reassemble(copy, size, line, text))
        return 0;
    reassemble(copy, size, 0, NULL);
    puts("the line was left as it was");
    return STATUS_ASSEMBLY_ERROR;
}

static int command_new(char *arguments) {
    (void)arguments;
    source_discard();
    return 0;
}

SHELL_COMMAND(new) = {"new", "", "throw the program away", command_new, GROUP_PROGRAM, false};

int source_add_file(const char *path) {
    if (state != SOURCE_OPEN)
        start_program(0);
    feeding_console = false;
    int32_t result = build_add_file(&build, path);
    if (result >= 0)
        return 0;
    source_discard();
    return shell_fail("cannot read %s: %s", path, file_error_text(result));
}

static int command_source(char *arguments) {
    int status = 0;
    for (const char *path; status == 0 && (path = shell_word(&arguments));)
        status = source_add_file(path);
    return status;
}

SHELL_COMMAND(source) = {"source",       "FILE...",  "add files to the program",
                         command_source, GROUP_HOST, false};

static int command_assemble(char *arguments) {
    (void)arguments;
    return session_program() ? 0 : session_failure();
}

SHELL_COMMAND(assemble) = {
    "assemble",    "",   "finish the program without running it", command_assemble,
    GROUP_PROGRAM, false};

static int command_load(char *arguments) {
    if (*arguments == '\0')
        return shell_fail("load needs a file; ls lists them");
    source_discard();
    int status = command_source(arguments);
    return status != 0 ? status : command_assemble(NULL);
}

SHELL_COMMAND(load) = {"load",       "FILE...",     "make a program from source, ELF or KMD files",
                       command_load, GROUP_PROGRAM, false};
