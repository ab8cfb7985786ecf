// Each held diagnostic is its struct, followed by those of its four strings that it has.
#include "apps/session/held.h"

#include "apps/program/event.h"

#include <string.h>

static bool add_bytes(Buffer *held, const void *bytes, size_t size) {
    if (size > held->capacity - held->size)
        return false;
    memcpy(held->bytes + held->size, bytes, size);
    held->size += size;
    return true;
}

static bool add_string(Buffer *held, const char *string) {
    return !string || add_bytes(held, string, strlen(string) + 1);
}

bool held_add(Buffer *held, const Diagnostic *diagnostic) {
    uint32_t size = held->size;
    if (add_bytes(held, diagnostic, sizeof *diagnostic) && add_string(held, diagnostic->file) &&
        add_string(held, diagnostic->message) && add_string(held, diagnostic->help) &&
        (!diagnostic->text || add_bytes(held, diagnostic->text, diagnostic->text_length)))
        return true;
    held->size = size;
    return false;
}

// Points a string that is not NULL at its copy, and gives what follows that.
static const char *take_string(const char *next, const char **string) {
    if (!*string)
        return next;
    *string = next;
    return next + strlen(next) + 1;
}

void held_emit(Buffer *held) {
    for (size_t done = 0; done < held->size;) {
        Diagnostic diagnostic;
        memcpy(&diagnostic, held->bytes + done, sizeof diagnostic);
        const char *next = (const char *)held->bytes + done + sizeof diagnostic;
        next = take_string(next, &diagnostic.file);
        next = take_string(next, &diagnostic.message);
        next = take_string(next, &diagnostic.help);
        if (diagnostic.text) {
            diagnostic.text = next;
            next += diagnostic.text_length;
        }
        event_diagnose(&diagnostic);
        done = (size_t)(next - (const char *)held->bytes);
    }
    held->size = 0;
}
