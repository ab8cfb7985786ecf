// Any bytes as a file for Build. As Jim source, with all its passes, they give a program whose KMD
// listing loads as the same bytes; as KMD, a program that keeps to its map; or else an error.
#include "apps/load/kmd.h"
#include "apps/machines/machines.h"
#include "apps/ui/host/export.h"

#include "apps/load/build.h"
#include "kernel/lib/bytes.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { ARENA_BYTES = 1 << 19, MEMORY_BYTES = 0x80000 };

static const char *file;
static size_t file_size, position;
static unsigned errors, polls;
static bool gave_up;

static int32_t open_file(const char *path, FileMode mode) {
    (void)mode;
    if (strcmp(path, "?") != 0)
        return FILE_MISSING;
    position = 0;
    return 0;
}

static int32_t read_file(int32_t handle, void *bytes, size_t size) {
    (void)handle;
    size = MIN_OF(MIN_OF(size, 100), file_size - position);
    memcpy(bytes, file + position, size);
    position += size;
    return (int32_t)size;
}

static int32_t seek_file(int32_t handle, int32_t offset, int whence) {
    (void)handle, (void)offset, (void)whence;
    return FILE_FAILED;
}

static int32_t close_file(int32_t handle) {
    return handle;
}

static void report(const Diagnostic *diagnostic) {
    errors += diagnostic->severity == SEVERITY_ERROR;
    gave_up |= strstr(diagnostic->message, "out of memory") != NULL;
}

static bool interrupted(void) {
    return gave_up |= ++polls > 3000;
}

static const Program *load(void *memory, const char *bytes, size_t size) {
    static const FileSystem files = {
        .open = open_file, .read = read_file, .seek = seek_file, .close = close_file};
    static AsmOptions options = {.machine = &machine_jim,
                                 .machines = machines,
                                 .listing = true,
                                 .files = &files,
                                 .report = report,
                                 .interrupted = interrupted};
    options.map = machine_jim.maps[0];
    file = bytes;
    file_size = size;
    errors = polls = 0;
    Build build = {.arena = arena_create(memory, ARENA_BYTES), .options = &options};
    options.dialect = asm_find_dialect("jim");
    build_add_file(&build, "?");
    const Program *program = build_finish(&build);
    assert(gave_up || !program == (errors > 0));
    return program;
}

// The Jim machine's memory as the program starts; on other maps, only its bounds are checked.
static uint8_t *lay_out(const Program *program) {
    uint8_t *memory = calloc(MEMORY_BYTES, 1);
    bool is_jim = program->machine == &machine_jim;
    assert(program->text.size % 4 == 0);
    if (is_jim && program->text.size)
        memcpy(memory, program->text.bytes, program->text.size);
    Chunk chunk;
    for (uint32_t cursor = 0; program_next_chunk(program, &cursor, &chunk);) {
        assert(map_region_at(program->map, chunk.address) &&
               map_region_at(program->map, chunk.address + chunk.size - 1));
        if (is_jim)
            memcpy(memory + chunk.address, chunk.bytes, chunk.size);
    }
    return memory;
}

static void check_round_trip(const Program *program, const uint8_t *expected) {
    static uint8_t memory[ARENA_BYTES];
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    kmd_write(out, program);
    fclose(out);
    const Program *again = load(memory, text, size);
    assert(again || gave_up || !(program->text.size || program->image.size));
    uint8_t *found = again ? lay_out(again) : NULL;
    assert(!again || (again->entry == program->entry && !memcmp(found, expected, MEMORY_BYTES)));
    free(found);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static uint8_t memory[ARENA_BYTES];
    gave_up = memchr(bytes, '?', size) != NULL; // it might include itself, with the one handle
    const Program *program = gave_up ? NULL : load(memory, (const char *)bytes, size);
    uint8_t *expected = program ? lay_out(program) : NULL;
    if (program && !kmd_obstacle(program))
        check_round_trip(program, expected);
    free(expected);
    return 0;
}
