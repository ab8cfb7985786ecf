// Finds and counts the lines of a kept file.
#include "apps/session/text/text.h"

#include <string.h>

static bool ends_line(char byte) {
    return byte == '\n' || byte == '\r';
}

uint32_t text_line_end(const TextFile *file, uint32_t offset) {
    while (offset < file->size && !ends_line(text_bytes(file)[offset]))
        offset++;
    return offset;
}

uint32_t text_next_line(const TextFile *file, uint32_t offset) {
    offset = text_line_end(file, offset);
    if (file->size - offset >= 2 && memcmp(text_bytes(file) + offset, "\r\n", 2) == 0)
        return offset + 2;
    return offset < file->size ? offset + 1 : offset;
}

uint32_t text_line_start(const TextFile *file, uint32_t offset) {
    while (offset > 0 && !ends_line(text_bytes(file)[offset - 1]))
        offset--;
    return offset;
}

uint32_t text_find_line(const TextFile *file, uint32_t line) {
    uint32_t offset = 0;
    for (; line > 1 && offset < file->size; line--)
        offset = text_next_line(file, offset);
    return offset;
}

// Two passes of memchr are several times quicker than one of our own.
uint32_t text_count_ends(const char *bytes, size_t size) {
    uint32_t count = 0;
    if (size == 0)
        return 0;
    const char *end = bytes + size;
    for (const char *at = bytes; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        count++;
    for (const char *at = bytes; (at = memchr(at, '\r', (size_t)(end - at))); at++)
        if (at + 1 == end || at[1] != '\n')
            count++;
    return count;
}

uint32_t text_count_lines(const TextFile *file) {
    uint32_t ends = text_count_ends(text_bytes(file), file->size);
    return text_line_start(file, file->size) == file->size ? ends : ends + 1;
}

const char *text_newline(const TextFile *file) {
    uint32_t end = text_line_end(file, 0);
    if (end == file->size || text_bytes(file)[end] == '\n')
        return "\n";
    return text_next_line(file, 0) == end + 2 ? "\r\n" : "\r";
}
