// DWARF 4 for an assembled program, so that GDB shows its source, its variables and its calls.
#pragma once

#include "tools/export/image.h"
#include "tools/link/report.h"

// The functions of a program's text, found by following its code. Each reaches to the next.
typedef struct Functions {
    uint32_t *starts; // in order; the first is the start of the text
    size_t count;
} Functions;

static inline uint32_t function_end(const Functions *functions, const Image *image, size_t index) {
    return index + 1 < functions->count ? functions->starts[index + 1]
                                        : image->text.address + image->text.size;
}

// dwarf_frames.c: finds the functions, and writes .debug_frame. The caller frees the starts.
void dwarf_frames(Text *out, const Image *image, const cJSON *symbols, Functions *functions);

// dwarf_lines.c: .debug_line, from the answer to `query lines`.
void dwarf_lines(Text *out, const Image *image, const cJSON *rows);

// dwarf_info.c: .debug_abbrev, and .debug_info with one unit that is named `source`.
void dwarf_abbreviations(Text *out);
void dwarf_info(Text *out, const Image *image, const cJSON *symbols, const Functions *functions,
                const char *source);

// dwarf.c: the encodings of numbers and strings.
void dwarf_fixed(Text *out, uint32_t value, unsigned size);
void dwarf_unsigned(Text *out, uint32_t value); // LEB128
void dwarf_signed(Text *out, int32_t value);
void dwarf_string(Text *out, const char *string);

// Leaves room for a 32-bit length; the second fills that in with how many bytes now follow it.
size_t dwarf_begin_length(Text *out);
void dwarf_end_length(Text *out, size_t at);
