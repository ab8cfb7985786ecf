// Compares two texts, and shows the lines around their first difference.
#include "tools/grade/diff.h"

#include "kernel/lib/bytes.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// Lines are matched up within a window that starts at the first difference.
enum { WINDOW = 64, CONTEXT = 2, SHOWN_LINES = 12, SHOWN_BYTES = 100, BYTES_BEFORE = 30 };

typedef struct Line {
    const char *bytes;
    size_t size;
} Line;

typedef struct Lines {
    Line at[WINDOW];
    size_t count;
} Lines;

static void add_lines(Text *out, const Text *text) {
    for (size_t i = 0; i < text->size; i++)
        if (text->bytes[i] != '\r')
            text_add(out, &text->bytes[i], 1);
        else if (text->bytes[i + 1] != '\n')
            text_add(out, "\n", 1);
    if (out->size && out->bytes[out->size - 1] != '\n')
        text_add(out, "\n", 1);
}

// One word a line.
static void add_words(Text *out, const Text *text) {
    for (size_t i = 0; i < text->size; i++) {
        if (isspace((uint8_t)text->bytes[i]))
            continue;
        text_add(out, &text->bytes[i], 1);
        if (i + 1 == text->size || isspace((uint8_t)text->bytes[i + 1]))
            text_add(out, "\n", 1);
    }
}

static Text normalize(const Text *text, Comparison comparison) {
    Text out = {0};
    text_add(&out, text->bytes, comparison == COMPARE_EXACT ? text->size : 0);
    if (comparison != COMPARE_EXACT)
        (comparison == COMPARE_LINES ? add_lines : add_words)(&out, text);
    return out;
}

// Each line keeps its end.
static void split(const Text *text, size_t offset, Lines *lines) {
    for (lines->count = 0; offset < text->size && lines->count < WINDOW; lines->count++) {
        const char *start = text->bytes + offset, *end = memchr(start, '\n', text->size - offset);
        lines->at[lines->count] =
            (Line){start, end ? (size_t)(end + 1 - start) : text->size - offset};
        offset += lines->at[lines->count].size;
    }
}

static bool same(Line a, Line b) {
    return a.size == b.size && !memcmp(a.bytes, b.bytes, a.size);
}

// A long line is shown from a little before the column of the first difference.
static void show_line(Text *out, char mark, Line line, size_t column) {
    bool ends = line.bytes[line.size - 1] == '\n';
    size_t size = line.size - ends;
    size_t skipped = column > SHOWN_BYTES - BYTES_BEFORE ? MIN_OF(column - BYTES_BEFORE, size) : 0;
    text_print(out, "%c %s", mark, skipped ? "..." : "");
    text_add_visible(out, line.bytes + skipped, MIN_OF(size - skipped, SHOWN_BYTES));
    if (size - skipped > SHOWN_BYTES)
        text_print(out, "...");
    else if (!ends)
        text_print(out, "<no line end>");
    else if (mark != ' ' && size && line.bytes[size - 1] == ' ')
        text_print(out, "<line end>");
    text_print(out, "\n");
}

// common[i][j] is the length of the longest common subsequence of a from i and b from j.
static void match(const Lines *a, const Lines *b, uint8_t common[WINDOW + 1][WINDOW + 1]) {
    for (size_t i = a->count; i-- > 0;)
        for (size_t j = b->count; j-- > 0;)
            common[i][j] = same(a->at[i], b->at[j]) ? common[i + 1][j + 1] + 1
                                                    : MAX_OF(common[i + 1][j], common[i][j + 1]);
}

static void show_lines(Text *out, const Lines *a, const Lines *b, size_t column) {
    uint8_t common[WINDOW + 1][WINDOW + 1] = {{0}};
    match(a, b, common);
    size_t i = 0, j = 0, removed = 0;
    for (size_t shown = 0; shown < SHOWN_LINES && (i < a->count || j < b->count); shown++) {
        if (i < a->count && j < b->count && same(a->at[i], b->at[j])) {
            show_line(out, ' ', a->at[i++], 0);
            j++;
        } else if (j == b->count || (i < a->count && removed < SHOWN_LINES / 3 &&
                                     common[i + 1][j] >= common[i][j + 1])) {
            show_line(out, '-', a->at[i++], removed++ ? 0 : column);
        } else {
            show_line(out, '+', b->at[j++], column);
            column = 0;
        }
    }
    if (i < a->count || j < b->count)
        text_print(out, "  ...\n");
}

static void show_difference(Text *out, const Text *a, const Text *b, const char *unit) {
    size_t offset = 0, line = 0, starts[CONTEXT + 1] = {0};
    for (; offset < a->size && offset < b->size && a->bytes[offset] == b->bytes[offset]; offset++)
        if (a->bytes[offset] == '\n')
            starts[++line % (CONTEXT + 1)] = offset + 1;
    size_t first = line < CONTEXT ? 0 : starts[(line - CONTEXT) % (CONTEXT + 1)];
    Lines expected, actual;
    split(a, first, &expected);
    split(b, first, &actual);
    text_print(out, "differs at %s %zu (- expected, + actual)\n", unit, line + 1);
    show_lines(out, &expected, &actual, offset - starts[line % (CONTEXT + 1)]);
}

bool diff_texts(const Text *expected, const Text *actual, Comparison comparison, Text *out) {
    Text a = normalize(expected, comparison), b = normalize(actual, comparison);
    bool differ = !same((Line){a.bytes, a.size}, (Line){b.bytes, b.size});
    if (differ)
        show_difference(out, &a, &b, comparison == COMPARE_WORDS ? "word" : "line");
    text_free(&a);
    text_free(&b);
    return differ;
}
