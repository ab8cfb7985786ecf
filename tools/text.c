// Growing strings and lists, and the ways in which untrusted bytes are made safe to show.
#include "tools/text.h"

#include "kernel/lib/bytes.h"
#include "kernel/lib/utf8.h"
#include "tools/system.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *allocated(void *pointer) {
    if (!pointer)
        die("out of memory");
    return pointer;
}

void *array_grow(void *array, size_t count, size_t element_size) {
    bool full = (count & (count - 1)) == 0; // the capacity is the next power of two
    if (full)
        array = allocated(realloc(array, MAX_OF(2 * count, 1) * element_size));
    memset((char *)array + count * element_size, 0, element_size);
    return array;
}

static void print_list(Text *text, const char *format, va_list arguments) {
    char small[256];
    va_list again;
    va_copy(again, arguments);
    size_t start = text->size, size = vsnprintf(small, sizeof small, format, arguments);
    text_pad(text, start + size);
    if (size < sizeof small)
        memcpy(text->bytes + start, small, size);
    else
        vsnprintf(text->bytes + start, size + 1, format, again);
    va_end(again);
}

static char *string_from(const char *format, va_list arguments) {
    Text text = {0};
    print_list(&text, format, arguments);
    return text.bytes;
}

char *string_of(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *string = string_from(format, arguments);
    va_end(arguments);
    return string;
}

char *string_lowered(const char *word) {
    char *copy = string_of("%s", word);
    for (char *letter = copy; *letter; letter++)
        *letter = (char)tolower((uint8_t)*letter);
    return copy;
}

char *next_line(char **rest) {
    const char *end = *rest ? strpbrk(*rest, "\r\n") : NULL;
    bool crlf = end && end[0] == '\r' && end[1] == '\n';
    char *line = strsep(rest, "\r\n");
    if (crlf)
        ++*rest;
    return line;
}

bool string_starts_with(const char *string, const char *prefix) {
    return !strncmp(string, prefix, strlen(prefix));
}

bool string_ends_with(const char *string, const char *suffix) {
    size_t length = strlen(string), suffix_length = strlen(suffix);
    return length >= suffix_length && !strcmp(string + length - suffix_length, suffix);
}

void text_pad(Text *text, size_t size) {
    if (!text->bytes || text->capacity <= size) {
        text->capacity = 2 * size + 64;
        text->bytes = allocated(realloc(text->bytes, text->capacity));
    }
    if (size >= text->size) {
        memset(text->bytes + text->size, 0, size - text->size + 1);
        text->size = size;
    }
}

void text_add(Text *text, const void *bytes, size_t size) {
    size_t start = text->size;
    text_pad(text, start + size);
    if (size)
        memcpy(text->bytes + start, bytes, size);
}

void text_print(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_list(text, format, arguments);
    va_end(arguments);
}

const char *text_string(const Text *text) {
    return text->bytes ? text->bytes : "";
}

void text_clear(Text *text) {
    text->size = 0;
    text_add(text, "", 0);
}

void text_free(Text *text) {
    free(text->bytes);
    *text = (Text){0};
}

// The length of the character that the bytes start with; 0 for a NUL, or if there is none.
static size_t decode(const char *bytes, const char *end, uint32_t *code) {
    size_t length = utf8_decode(bytes, end - bytes, code);
    return *code == 0 || (length == 1 && *code >= 0x80) ? 0 : length;
}

void text_add_utf8(Text *text, const char *bytes, size_t size) {
    for (const char *end = bytes + size; bytes < end;) {
        uint32_t code;
        size_t length = decode(bytes, end, &code);
        text_add(text, length ? bytes : "\ufffd", length ? length : 3);
        bytes += MAX_OF(length, 1);
    }
}

// Not a control character, a line or paragraph separator, or one of the two that XML forbids.
static bool is_printable(uint32_t code) {
    return code >= ' ' && (code < 0x7f || code > 0x9f) && code != 0x2028 && code != 0x2029 &&
           code != 0xfffe && code != 0xffff;
}

void text_add_visible(Text *text, const char *bytes, size_t size) {
    static const char controls[] = "\n\r\t", letters[] = "nrt";
    for (const char *end = bytes + size; bytes < end;) {
        uint32_t code;
        size_t length = decode(bytes, end, &code);
        bool plain = length && is_printable(code);
        const char *control = *bytes ? strchr(controls, *bytes) : NULL;
        if (plain)
            text_add(text, bytes, length);
        else if (control)
            text_print(text, "\\%c", letters[control - controls]);
        else
            text_print(text, "\\x%02x", (uint8_t)*bytes);
        bytes += plain ? length : 1;
    }
}

void text_add_word(Text *text, const char *word) {
    text_add(text, " \"", 2);
    for (; *word; word++) {
        if (strchr("\"\\\n", *word))
            text_add(text, "\\", 1);
        text_add(text, *word == '\n' ? "n" : word, 1);
    }
    text_add(text, "\"", 1);
}

void strings_add(Strings *list, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    *ARRAY_ADD(list->items, list->count) = string_from(format, arguments);
    va_end(arguments);
}

void strings_extend(Strings *list, const Strings *more) {
    for (size_t i = 0; i < more->count; i++)
        strings_add(list, "%s", more->items[i]);
}

size_t strings_intern(Strings *list, const char *item) {
    for (size_t i = 0; i < list->count; i++)
        if (!strcmp(list->items[i], item))
            return i;
    strings_add(list, "%s", item);
    return list->count - 1;
}

bool strings_contain(const Strings *list, const char *item) {
    for (size_t i = 0; i < list->count; i++)
        if (!strcmp(list->items[i], item))
            return true;
    return false;
}

bool strings_have_prefix(const Strings *list, const char *prefix) {
    for (size_t i = 0; i < list->count; i++)
        if (string_starts_with(list->items[i], prefix))
            return true;
    return false;
}

bool strings_equal(const Strings *a, const Strings *b) {
    for (size_t i = 0; i < a->count && i < b->count; i++)
        if (strcmp(a->items[i], b->items[i]) != 0)
            return false;
    return a->count == b->count;
}

void strings_free(Strings *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (Strings){0};
}
