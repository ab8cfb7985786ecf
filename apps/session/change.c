// Changes that a person makes to the text. Each new line is tried first, so that a mistake changes
// nothing: where there is room, the trial has an arena of its own and even the guest is untouched.
#include "apps/session/belongings.h"
#include "apps/session/source.h"
#include "kernel/lib/bytes.h"

#include <ctype.h>
#include <string.h>

enum { ROOM_FOR_ASSEMBLER = 3072 };
enum { AMPLE_ROOM = 1 << 20 }; // of more, a trial takes only half, so that no buffer need move

static Source *const source = &session.source;
static Text *const text = &session.text;

// A trial is about one line. Its errors are passed on with their notes, and all others are dropped.
typedef struct Trial {
    int file; // or -1 for any line of any file
    uint32_t line;
    bool in_borrowed_ram;
    bool after_error, refused;
    bool starved; // the arena was too small to tell
} Trial;

static Trial *current_trial;

// The assembler quotes the kept text, which does not have the new line yet, so that is put in.
static void report_in_trial(const Diagnostic *reported) {
    Trial *trial = current_trial;
    Diagnostic diagnostic = *reported;
    bool is_at_line = trial->file < 0 || (diagnostic.file && diagnostic.line == trial->line &&
                                          text_find(diagnostic.file) == trial->file);
    trial->starved |= trial->in_borrowed_ram && strstr(diagnostic.message, "out of memory");
    if (trial->starved)
        return;
    if (diagnostic.severity != SEVERITY_NOTE)
        trial->after_error = diagnostic.severity == SEVERITY_ERROR && is_at_line;
    if (!trial->after_error)
        return;
    trial->refused = true;
    if (is_at_line && text->preview) {
        diagnostic.text = text->preview->bytes + strspn(text->preview->bytes, "\r\n");
        diagnostic.text_length = strcspn(diagnostic.text, "\r\n");
    }
    event_diagnose(&diagnostic);
}

// Assembles a line by itself, or with none the kept text.
static void run_trial(Trial *trial, Arena *arena, const char *line, size_t size) {
    AsmOptions options = session.options.assembler;
    options.report = report_in_trial;
    if (line) {
        options.kept_text = NULL;
    } else if (options.choose && source->machine && source->machine != options.machine) {
        options.choose = NULL; // a trial does not get as far as choosing
        options.machine = source->machine;
        options.map = source->machine->maps[0];
        options.dialect = asm_find_dialect(source->machine->dialect);
    }
    Build build = {.arena = arena, .options = &options};
    current_trial = trial;
    if (!line)
        source_feed_roots(&build);
    else if (build_begin_source(&build, "input"))
        asm_feed(build.assembler, line, size);
    if (build.assembler)
        asm_check(build.assembler);
    current_trial = NULL;
}

static bool any_name(void *user, const char *name, size_t length, uint32_t *value) {
    (void)user, (void)name, (void)length;
    *value = 0;
    return true;
}

// As in `bnez t0, 1b`.
static bool has_numeric_label(const char *line) {
    for (; *line; line++)
        if (isdigit((unsigned char)line[0]) && (line[1] == 'b' || line[1] == 'f'))
            return true;
    return false;
}

// For when there is no room for a trial. It needs no arena, but knows only a plain instruction of
// the standard dialect, and lets anything else pass.
__attribute__((noinline)) static bool passes_as_instruction(const char *bytes, size_t size) {
    char line[48];
    snprintf(line, sizeof line, "%.*s", (int)size, bytes + strspn(bytes, " \t"));
    line[strcspn(line, "#\r\n")] = '\0';
    if (line[0] == '\0' || strlen(line) + 1 == sizeof line || strpbrk(line, ".:=;%/'") ||
        has_numeric_label(line) || session.options.assembler.dialect != DIALECT_STANDARD)
        return true;
    AsmContext context = {.lookup = any_name, .report = event_diagnose};
    return asm_instruction(&context, line, (uint32_t[ASM_MAX_EXPANSION]){0}) != 0;
}

// Whether the text can give a word another meaning than it has in a line by itself.
static bool may_define_words(void) {
    static const char *const definers[] = {"macro", "eqv", "include", "define", "/*", "dialect"};
    for (size_t i = 0; i < COUNT_OF(definers); i++)
        if (memmem(text->files->bytes, text->files->size, definers[i], strlen(definers[i])))
            return true;
    return source->machine != session.options.assembler.machine;
}

// Runs a trial in an arena that lies inside a buffer of the program's. False if so many bytes were
// too few to tell.
static bool try_in_room(Trial *trial, size_t size, const char *line, size_t line_size) {
    Buffer room = {0};
    size = (size > AMPLE_ROOM ? size / 2 : size) & ~(size_t)7;
    if (size < ROOM_FOR_ASSEMBLER || !buffer_reserve(text->arena, &room, size))
        return false;
    trial->in_borrowed_ram = true;
    trial->starved = false;
    run_trial(trial, arena_create(room.bytes, size), line, line_size);
    buffer_free(text->arena, &room);
    return trial->refused || !trial->starved;
}

// The same with the RAM of the guest's caches and history too, both of which can be made again.
static bool try_in_spare_room(Trial *trial) {
    text->undo->spare = text->redo->spare = text->files->spare = false;
    size_t size = arena_room(text->arena);
    for (const Buffer *buffer = text->arena->buffers; buffer; buffer = buffer->next)
        size += buffer->spare ? buffer->capacity : 0;
    bool has_told = try_in_room(trial, size, NULL, 0);
    text->undo->spare = text->redo->spare = true;
    text_set_spare();
    return has_told;
}

// Tries the cheapest ways first. False if none could tell.
static bool try_beside_guest(Trial *trial, const Splice *splice) {
    if (try_in_room(trial, arena_room(text->arena), NULL, 0))
        return true;
    trial->refused = !may_define_words() && !passes_as_instruction(splice->bytes, splice->size);
    return trial->refused || try_in_spare_room(trial);
}

static bool passes_in_text(const Splice *splice, uint32_t line) {
    Trial trial = {.file = splice->file, .line = line};
    bool had_guest = session.guest != NULL;
    text->preview = splice;
    if (!had_guest || !try_beside_guest(&trial, splice)) {
        trial.in_borrowed_ram = trial.starved = false;
        source_invalidate();
        run_trial(&trial, text->arena, NULL, 0);
        source_invalidate();
    }
    text->preview = NULL;
    if (trial.refused && had_guest && !session.guest)
        event_diagnose(&(Diagnostic){
            SEVERITY_NOTE,
            .message = "trying it took the guest's RAM, so the program is at its start"});
    return !trial.refused;
}

static bool passes_alone(const char *line, size_t size) {
    Trial trial = {.file = -1};
    return try_in_room(&trial, arena_room(text->arena), line, size)
               ? !trial.refused
               : passes_as_instruction(line, size);
}

// A program that is being written goes on after `list` or a failed `run`, until it has run.
static bool is_being_written(void) {
    const TextFile *last = text_file(text_last_file());
    return last && last->typed && !source->has_run &&
           text_line_start(last, last->size) == last->size &&
           (source->by_hand || source->state == SOURCE_READY);
}

LineVerdict source_type_line(const char *line, size_t size) {
    text_notice_losses();
    if (!source_is_open() && is_being_written()) {
        const TextFile *last = text_file(text_last_file());
        Splice splice = {text_last_file(), last->size, .bytes = line, .size = size};
        if (!passes_in_text(&splice, text_count_lines(last) + 1))
            return LINE_REFUSED;
        source_reopen();
    } else if (!source_is_open()) {
        if (!passes_alone(line, size))
            return LINE_REFUSED;
        if (source->state != SOURCE_EMPTY)
            return LINE_WOULD_REPLACE;
    }
    return source_add_line(line, size) ? LINE_TAKEN : LINE_REFUSED;
}

// The whole path, or its end after a slash.
static bool names_file(const char *path, const char *name) {
    size_t length = strlen(path), size = strlen(name);
    return size <= length && strcmp(path + length - size, name) == 0 &&
           (size == length || path[length - size - 1] == '/');
}

// The assembler has its own copy of an included file, so the Session needs none until now. The
// program's names lie in blocks, which do not move.
static int keep_included_file(const char *path) {
    if (text_add_file(path))
        text_copy_next_open();
    char chunk[64];
    int32_t handle = text_file_system.open(path, FILE_SOURCE), count = handle;
    while (count >= 0 && (count = text_file_system.read(handle, chunk, sizeof chunk)) > 0)
        continue;
    if (handle >= 0)
        text_file_system.close(handle);
    if (count < 0 && text_file(0)) {
        text_drop_last_file();
        event_fail("cannot read %s: %s", path, file_error_text(count));
        return -1;
    }
    text_notice_losses();
    return text_last_file();
}

static bool swallow(Listener *self, const Event *event) {
    (void)self;
    return event->kind == EVENT_DIAGNOSTIC;
}

static void assemble_silently(void) {
    Listener listener = {.hear = swallow};
    event_listen(&listener);
    source_assembles();
    event_unlisten(&listener);
}

// The full name of one of the program's files, or NULL.
static const char *full_name(const char *name) {
    const TextFile *file = text_file(text_find(name));
    for (int index = 0; !file && text_file(index); index++)
        if (names_file(text_file(index)->name, name))
            file = text_file(index);
    if (file)
        return file->name;
    if (source->state == SOURCE_STALE)
        assemble_silently();
    const Program *draft = source->build.draft;
    const char *path = NULL;
    for (uint32_t i = 0; draft && (path = program_file_name(draft, i)) && !names_file(path, name);
         i++)
        continue;
    return path;
}

bool source_has_file(const char *name) {
    return full_name(name) != NULL;
}

static int find_among_files(const char *name) {
    const char *path = full_name(name);
    if (!path) {
        event_fail("%s is not a file of this program", name);
        return -1;
    }
    return text_find(path) >= 0 ? text_find(path) : keep_included_file(path);
}

int source_find_file(const char *name) {
    text_notice_losses();
    const char *problem = NULL;
    if (text->lost)
        problem = "this program's text did not fit in this board's RAM, so it was not kept";
    else if (!text_file(0))
        problem = "there is no program: paste one, type edit, or load FILE";
    else if (text_file(0)->absent)
        problem = "this program was not made from source";
    if (!problem)
        return name ? find_among_files(name) : 0;
    event_fail("%s", problem);
    return -1;
}

int source_change(const Splice *splice, uint32_t line) {
    if (line != 0 && !passes_in_text(splice, line))
        return STATUS_ASSEMBLY_ERROR;
    source_invalidate();
    text_begin_step();
    bool fits = text_file(splice->file) && text_splice(splice);
    text_begin_step();
    text_notice_losses();
    source->by_hand = true;
    return fits ? 0 : event_fail("the text would no longer fit in this board's RAM");
}

bool source_undo(bool redo, TextPlace *place) {
    text_notice_losses();
    if ((redo ? text->redo : text->undo)->size == 0)
        return !event_fail("there is nothing to %s", redo ? "redo" : "undo");
    source_invalidate();
    bool is_whole = text_undo_is_whole(redo);
    if (is_whole) {
        belongings_pack();
        source_forget_program();
    }
    bool fits = text_undo(redo, place);
    belongings_unpack();
    if (!fits)
        return !event_fail("this board has no RAM for that");
    if (!text_file(0))
        source->state = SOURCE_EMPTY;
    return true;
}
