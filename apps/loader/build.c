#include "apps/loader/build.h"

#include "apps/asm/assembler.h"
#include "apps/loader/elf.h"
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

bool build_begin_source(Build *build, const char *name) {
    if (build->files++ == 0)
        build->assembler = asm_begin(build->arena, build->options);
    if (!build->assembler)
        return build->files > 1 ? refuse_mixture(build, name)
                                : refuse(build, name, "out of memory: the assembler does not fit");
    build->draft = build->assembler->program;
    asm_begin_file(build->assembler, name);
    return true;
}

static void add_elf(Build *build, int32_t handle, const char *path) {
    const AsmOptions *options = build->options;
    if (build->files++ != 0)
        refuse_mixture(build, path);
    else
        build->loaded = elf_load(build->arena, options->files, handle, path, options->report);
}

// The file may be a pipe, so the bytes that tell its kind are not read twice.
static int32_t add_open_file(Build *build, int32_t handle, const char *path) {
    const AsmOptions *options = build->options;
    char chunk[CHUNK_BYTES];
    int32_t count = options->files->read(handle, chunk, sizeof chunk);
    if (count < 0)
        return count;
    if (elf_recognise((const uint8_t *)chunk, (size_t)count)) {
        add_elf(build, handle, path);
        return 0;
    }
    if (!build_begin_source(build, path))
        return 0;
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
    int32_t result = files->open(path, FILE_SOURCE);
    if (result >= 0) {
        int32_t handle = result;
        result = add_open_file(build, handle, path);
        files->close(handle);
    }
    build->failed |= result < 0;
    return result;
}

Program *build_finish(Build *build) {
    Program *program =
        build->assembler && !build->failed ? asm_finish(build->assembler) : build->loaded;
    build->assembler = NULL;
    return build->failed ? NULL : program;
}
