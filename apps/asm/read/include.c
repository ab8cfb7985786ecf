// Opens the files that .include, .incbin and .import name.
#include "apps/asm/assembler.h"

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

static bool include_path(Assembler *as, Span name, char path[LIMIT_PATH_BYTES]) {
    const char *including = program_file_name(as->program, as->input.frame.at.file);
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

int32_t include_open(Assembler *as, Span name, char path[LIMIT_PATH_BYTES]) {
    if (!include_path(as, name, path))
        return -1;
    const FileSystem *files = as->options->files;
    int32_t handle = files ? files->open(path, FILE_SOURCE) : FILE_NO_STORE;
    if (handle < 0)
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

bool include_bytes(Assembler *as, Span name) {
    char block[LIMIT_PATH_BYTES];
    int32_t handle = include_open(as, name, block), count;
    if (handle < 0)
        return false;
    do
        count = as->options->files->read(handle, block, sizeof block);
    while (count > 0 && section_put(as, block, count));
    as->options->files->close(handle);
    if (count < 0)
        parser_fail(&as->parser, name, "cannot read %.*s: %s", SPAN(name), file_error_text(count));
    return count == 0;
}
