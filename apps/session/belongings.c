// Packs and unpacks a program's belongings. The file holds the saved name with its NUL, and then
// for each tool that has belongings their size and their bytes.
#include "apps/session/belongings.h"

#include "apps/session/session.h"

#include <string.h>

// A first pass only counts the bytes.
static size_t pack(bool writes) {
    size_t total = strlen(session.source.saved_as) + 1;
    if (writes)
        text_append(session.source.saved_as, total);
    EACH_TOOL(tool) {
        if (!tool->belongings)
            continue;
        uint32_t size;
        const char *bytes = tool->belongings(&size);
        total += sizeof size + size;
        if (writes) {
            text_append((const char *)&size, sizeof size);
            text_append(bytes, size);
        }
    }
    return total;
}

void belongings_pack(void) {
    enum { OVERHEAD = 32 }; // the file's header, and the arena's rounding
    if (session.at_prompt && text_file(0) &&
        pack(false) + OVERHEAD <= arena_room(session.text.arena) && text_add_file(""))
        pack(true);
}

void belongings_unpack(void) {
    const TextFile *file = text_file(text_last_file());
    if (!file || file->name[0] != '\0')
        return;
    const char *next = text_bytes(file);
    uint32_t size = strlen(next) + 1;
    memcpy(session.source.saved_as, next, size);
    EACH_TOOL(tool) {
        if (!tool->belongings)
            continue;
        next += size + sizeof size;
        memcpy(&size, next - sizeof size, sizeof size);
        tool->restore(next, size);
    }
    text_drop_last_file();
}
