// Opens the files that .include, .incbin and .import name.
#include "apps/asm/assembler.h"
#include "kernel/lib/bytes.h"

// Takes either kind of slash, and drops "." so that a file that is named twice has one name.
static char *add_components(char *path, char *end, Span name) {
    for (const char *next = name.start; next < span_end(name);) {
        Span part = {next, 0};
        while (next < span_end(name) && *next != '/' && *next != '\\')
            next++, part.length++;
        next++;
        if (!part.length || span_equals(part, "."))
            continue;
        if (end + part.length + 1 >= path + LIMIT_PATH_BYTES)
            return NULL;
        memcpy(end, part.start, part.length);
        end += part.length;
        *end++ = '/';
    }
    return end;
}

static bool include_path(Assembler *as, const char *including, Span name,
                         char path[LIMIT_PATH_BYTES]) {
    const char *slash = strrchr(including, '/');
    Span folder = span_between(including, slash ? slash + 1 : including);
    if (name.length && *name.start == '/')
        folder = (Span){"/", 1};
    char *end = NULL;
    if (folder.length < LIMIT_PATH_BYTES)
        end = add_components(
            path, (char *)memcpy(path, folder.start, folder.length) + folder.length, name);
    if (!end)
        return parser_past_limit(&as->parser, name, "bytes in a path", LIMIT_PATH_BYTES);
    end[end > path ? -1 : 0] = '\0';
    return true;
}

// The name is tried beside the including file. GNU as looks in the working directory, and FPGRARS
// beside the first file, so those come next.
int32_t include_open(Assembler *as, Span name, char path[LIMIT_PATH_BYTES]) {
    const FileSystem *files = as->options->files;
    const char *neighbours[] = {program_file_name(as->program, as->input.frame.at.file),
                                program_file_name(as->program, as->names.scope), ""};
    int32_t handle = FILE_NO_STORE;
    for (size_t i = 0; files && i < COUNT_OF(neighbours); i++) {
        if (!include_path(as, neighbours[i], name, path))
            return -1;
        int32_t result = files->open(path, FILE_SOURCE);
        if (result >= 0)
            return result;
        if (i == 0)
            handle = result;
    }
    parser_fail(&as->parser, name, "cannot open %.*s: %s", SPAN(name), file_error_text(handle));
    return handle;
}

bool include_source(Assembler *as, Span name) {
    char path[LIMIT_PATH_BYTES];
    int32_t handle = include_open(as, name, path);
    as->stopped |= handle < 0; // without it, the lines that follow would give false errors
    if (handle < 0)
        return false;
    if (input_push(as, FRAME_FILE))
        return input_open(as, path, handle);
    as->options->files->close(handle);
    return false;
}

bool include_bytes(Assembler *as, Span name, uint32_t skipped, uint32_t most) {
    const FileSystem *files = as->options->files;
    char block[MAX_OF(LIMIT_PATH_BYTES, ASM_FEED_BYTES / 4)];
    int32_t handle = include_open(as, name, block);
    if (handle < 0)
        return false;
    int32_t count = skipped ? files->seek(handle, (int32_t)skipped, SEEK_SET) : 0;
    while (count >= 0 && most &&
           (count = files->read(handle, block, MIN_OF(most, sizeof block))) > 0 &&
           section_put(as, block, count))
        most -= count;
    files->close(handle);
    if (count < 0)
        parser_fail(&as->parser, name, "cannot read %.*s: %s", SPAN(name), file_error_text(count));
    return !parser_failed(&as->parser);
}
