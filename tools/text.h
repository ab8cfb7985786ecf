// Growing byte strings and lists of strings. Running out of memory ends the command.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

// Any bytes, with a NUL kept after them. Zeroed means empty.
typedef struct Text {
    char *bytes;
    size_t size, capacity;
} Text;

void text_add(Text *text, const void *bytes, size_t size);
void text_pad(Text *text, size_t size); // adds zeros until it has at least that size
void text_print(Text *text, const char *format, ...) PRINTF_LIKE(2);
const char *text_string(const Text *text); // never NULL
void text_clear(Text *text);
void text_free(Text *text);

// Adds bytes as valid UTF-8: U+FFFD stands for NUL and for each byte that is not a character's.
void text_add_utf8(Text *text, const char *bytes, size_t size);

// Adds bytes as one printable line, with C escapes for all else.
void text_add_visible(Text *text, const char *bytes, size_t size);

// Adds one word of a firmware command, in quotes.
void text_add_word(Text *text, const char *word);

// Owns its items. Zeroed means empty.
typedef struct Strings {
    char **items;
    size_t count;
} Strings;

void strings_add(Strings *list, const char *format, ...) PRINTF_LIKE(2);
void strings_extend(Strings *list, const Strings *more);
size_t strings_intern(Strings *list, const char *item); // its index, after adding it if it is new
bool strings_contain(const Strings *list, const char *item);
bool strings_have_prefix(const Strings *list, const char *prefix); // whether any starts with it
bool strings_equal(const Strings *a, const Strings *b);
void strings_free(Strings *list);

// Each of these two makes a new string.
char *string_lowered(const char *word);
char *string_of(const char *format, ...) PRINTF_LIKE(1);

// Cuts the next line, which ends in LF, CR or both, off *rest. NULL after the last.
char *next_line(char **rest);

bool string_starts_with(const char *string, const char *prefix);
bool string_ends_with(const char *string, const char *suffix);

// Makes room for one more element, and returns it zeroed.
#define ARRAY_ADD(array, count)                                                                    \
    ((array) = array_grow((array), (count), sizeof *(array)), &(array)[(count)++])
void *array_grow(void *array, size_t count, size_t element_size);

// Passes on the result of an allocation, unless it is NULL.
void *allocated(void *pointer) __attribute__((returns_nonnull));
