// Tells source from ready-made programs, and hands each file to the assembler or to its loader.
#include "apps/load/build.h"

#include "apps/load/elf.h"
#include "apps/load/kmd.h"
#include "kernel/limits.h"

static bool refuse(Build *build, const char *name, const char *message) {
    build->options->report(&(Diagnostic){.file = name, .message = message});
    build->failed = true;
    return false;
}

static bool refuse_mixture(Build *build, const char *name) {
    return refuse(build, name, "a ready-made program cannot be joined with other files");
}

static bool has_assembler(Build *build, const char *name) {
    if (build->files++ != 0)
        return build->assembler || refuse_mixture(build, name);
    if (!(build->assembler = asm_begin(build->arena, build->options)))
        return refuse(build, name, "out of memory: the assembler does not fit");
    build->draft = asm_draft(build->assembler);
    return true;
}

bool build_begin_source(Build *build, const char *name) {
    if (!has_assembler(build, name))
        return false;
    asm_begin_file(build->assembler, name);
    return true;
}

static void add_ready_made(Build *build, int32_t handle, const char *path, char *chunk,
                           size_t size) {
    const AsmOptions *options = build->options;
    if (build->files++ != 0)
        refuse_mixture(build, path);
    else if (kmd_recognise(chunk, size))
        build->loaded = kmd_load(build->arena, options, handle, path, chunk, size);
    else
        build->loaded = elf_load_chosen(build->arena, options, handle, path);
}

// The file may be a pipe, so the bytes that tell its kind are not read twice.
static int32_t add_open_file(Build *build, int32_t handle, const char *path) {
    const AsmOptions *options = build->options;
    char chunk[ASM_FEED_BYTES];
    int32_t count = options->files->read(handle, chunk, sizeof chunk);
    if (count < 0)
        return count;
    if (elf_recognise((const uint8_t *)chunk, (size_t)count) ||
        kmd_recognise(chunk, (size_t)count)) {
        add_ready_made(build, handle, path, chunk, (size_t)count);
        return 0;
    }
    if (!has_assembler(build, path))
        return 0;
    asm_begin_named_file(build->assembler, path);
    for (size_t total = 0; count > 0 && total <= LIMIT_SOURCE_BYTES;) {
        asm_feed(build->assembler, chunk, (size_t)count);
        total += (size_t)count;
        count = options->interrupted() ? FILE_FAILED
                                       : options->files->read(handle, chunk, sizeof chunk);
    }
    return count < 0 ? count : 0;
}

int32_t build_add_file(Build *build, const char *path) {
    const FileSystem *files = build->options->files;
    int32_t handle = files->open(path, FILE_SOURCE), result = handle;
    if (handle >= 0) {
        result = add_open_file(build, handle, path);
        files->close(handle);
    }
    build->failed |= result < 0;
    return result;
}

Program *build_finish(Build *build) {
    Program *program = build->loaded;
    if (build->assembler && build->failed)
        asm_check(build->assembler);
    else if (build->assembler)
        program = asm_finish(build->assembler, &build->draft);
    build->assembler = NULL;
    return build->failed ? NULL : program;
}
