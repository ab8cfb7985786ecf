#include "apps/load/build.h"

#include "apps/load/elf.h"
#include "apps/load/kmd.h"
#include "apps/load/repeat.h"
#include "kernel/limits.h"

enum { CHUNK_BYTES = BY_RAM(96, 1024, 16384) };

static bool refuse(Build *build, const char *name, const char *message) {
    build->options->report(&(Diagnostic){.file = name, .message = message});
    build->failed = true;
    return false;
}

static bool refuse_mixture(Build *build, const char *name) {
    return refuse(build, name, "a ready-made program cannot be joined with other files");
}

static bool begin_assembler(Build *build, const char *name) {
    if (!(build->assembler = asm_begin(build->arena, build->options)))
        return refuse(build, name, "out of memory: the assembler does not fit");
    build->assembler->can_repeat = true;
    build->draft = build->assembler->program;
    return true;
}

// The smallest board may have to let go of typed source, so it gets only one pass.
static bool begin_source(Build *build, const char *name, bool typed) {
    if (build->files++ == 0 && !begin_assembler(build, name))
        return false;
    Assembler *as = build->assembler;
    if (!as)
        return refuse_mixture(build, name);
    as->can_repeat &= !typed || BY_RAM(false, true, true);
    asm_begin_file(as, name);
    SourceFile *file = as->frame.file.source;
    if (file) {
        file->typed = typed;
        file->named = !typed;
    }
    return true;
}

bool build_begin_source(Build *build, const char *name) {
    return begin_source(build, name, true);
}

static void add_ready_made(Build *build, int32_t handle, const char *path, char *chunk,
                           size_t size) {
    const AsmOptions *options = build->options;
    if (build->files++ != 0)
        refuse_mixture(build, path);
    else if (kmd_recognise(chunk, size))
        build->loaded = kmd_load(build->arena, options, handle, path, chunk, size);
    else
        build->loaded = elf_load(build->arena, options->machines[0], options->files, handle, path,
                                 options->report);
}

// The file may be a pipe, so the bytes that tell its kind are not read twice.
static int32_t add_open_file(Build *build, int32_t handle, const char *path) {
    const AsmOptions *options = build->options;
    char chunk[CHUNK_BYTES];
    int32_t count = options->files->read(handle, chunk, sizeof chunk);
    if (count < 0)
        return count;
    if (elf_recognise((const uint8_t *)chunk, (size_t)count) ||
        kmd_recognise(chunk, (size_t)count)) {
        add_ready_made(build, handle, path, chunk, (size_t)count);
        return 0;
    }
    if (!begin_source(build, path, false))
        return 0;
    for (size_t total = 0; count > 0 && total <= LIMIT_SOURCE_BYTES;) {
        asm_feed(build->assembler, chunk, (size_t)count);
        total += (size_t)count;
        count = options->interrupted() ? FILE_FAILED
                                       : options->files->read(handle, chunk, sizeof chunk);
    }
    return count < 0 ? count : 0;
}

// A pipe would be empty the second time.
static int32_t add_file(Build *build, const char *path, bool again) {
    const FileSystem *files = build->options->files;
    int32_t result = files->open(path, FILE_SOURCE);
    if (result >= 0) {
        int32_t handle = result;
        result = again ? files->seek(handle, 0, SEEK_SET) : 0;
        if (result >= 0)
            result = add_open_file(build, handle, path);
        files->close(handle);
    }
    build->failed |= result < 0;
    return result;
}

int32_t build_add_file(Build *build, const char *path) {
    return add_file(build, path, false);
}

static void begin_pass(Build *build, const Script *script, bool is_last) {
    build->draft = NULL;
    if (!begin_assembler(build, NULL))
        return;
    passes_resume(build->assembler, script->known, script->known_count, is_last);
    uint16_t files = build->files;
    const ScriptFile *file = NULL;
    for (uint32_t i = 0; i < script->file_count && !build->failed; i++) {
        file = script_next_file(script, file);
        if (file->has_text && begin_source(build, file->name, file->typed))
            asm_feed(build->assembler, script_file_text(file), file->size);
        else if (add_file(build, file->name, true) < 0)
            refuse(build, file->name, "forward references need the file to be read again");
    }
    build->files = files;
}

#define QUOTED(text) #text
#define TEXT_OF(macro) QUOTED(macro)

static void refuse_unsettled(Build *build, SourceLine line) {
    Diagnostic diagnostic = {
        .file = program_file_name(build->draft, line.file),
        .line = line.line,
        .message = "this value still changes at the limit of " TEXT_OF(LIMIT_PASSES) " passes",
        .help = "it depends on the size of its own line"};
    diagnostic.text = program_line_text(build->draft, line, &diagnostic.text_length);
    build->options->report(&diagnostic);
    build->failed = true;
}

static bool needs_no_more(const Passes *passes, const Program *program) {
    bool settled = !passes->wrong.line;
    return passes->is_last ? settled || !program : settled && !passes->withheld;
}

static Program *finish_passes(Build *build) {
    uint8_t *end = build->arena->end;
    for (int pass = 1; !build->failed; pass++) {
        Assembler *as = build->assembler;
        asm_end_file(as);
        const Passes *passes = as->passes;
        as->can_repeat &= passes != NULL; // too late for an imported file to make the first guess
        Program *draft = as->program, *program = asm_finish(as);
        if (!passes || needs_no_more(passes, program))
            return program;
        bool is_last = !passes->wrong.line;
        const Script *script = NULL;
        if (pass >= LIMIT_PASSES && !is_last)
            refuse_unsettled(build, passes->wrong);
        else if (!(script = script_set_aside(draft, passes, end)))
            refuse(build, NULL, "out of memory: forward references need another pass");
        if (script)
            begin_pass(build, script, is_last);
    }
    return NULL;
}

Program *build_finish(Build *build) {
    Program *program = build->assembler ? finish_passes(build) : build->loaded;
    build->assembler = NULL;
    return build->failed ? NULL : program;
}
