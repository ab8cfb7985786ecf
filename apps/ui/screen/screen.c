// Sends a terminal the fewest bytes that bring it up to date.
#include "apps/ui/screen/screen.h"

#include "kernel/console.h"
#include "kernel/lib/bytes.h"
#include "kernel/lib/utf8.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CODE_BITS = 11, TAB_STOP = 8, NOWHERE = UINT8_MAX };
enum { CHEAPER_THAN_A_MOVE = 4 };           // unchanged cells
enum { LONGEST_SHIFT = 8, SHIFT_COST = 8 }; // cells, and bytes

static const char *const style_codes[] = {
    [STYLE_PLAIN] = "",         [STYLE_BAR] = "0;7",        [STYLE_HEADING] = "0;36",
    [STYLE_CURRENT] = "0;7;32", [STYLE_CHANGED] = "0;7;33", [STYLE_BREAK] = "0;1;31",
    [STYLE_COMMENT] = "0;32",   [STYLE_LABEL] = "0;33",     [STYLE_OPERATION] = "0;36",
    [STYLE_REGISTER] = "0;35",  [STYLE_LITERAL] = "0;31",
};

static uint32_t foreign_hash;

static unsigned chunks_in(unsigned columns) {
    return columns / CHUNK_CELLS;
}

size_t screen_size(unsigned columns, unsigned rows) {
    return sizeof(Screen) + rows * chunks_in(columns) * sizeof(uint16_t);
}

void screen_enter(void) {
    fputs("\033[?1049h\033[?25l", stdout);
}

void screen_leave(void) {
    fputs("\033[m\033[2J\033[H\033[?25h\033[?1049l", stdout);
}

void screen_clear(Screen *screen) {
    fputs("\033[m\033[2J", stdout);
    memset(screen->hashes, 0, screen_size(screen->columns, screen->rows) - sizeof *screen);
    screen->y = NOWHERE;
    screen->style = STYLE_PLAIN;
}

// Blank cells give 0, and a change to any one cell changes it.
static uint16_t hash_chunk(const Cell *cells) {
    uint16_t hash = 0;
    for (unsigned i = 0; i < CHUNK_CELLS; i++)
        hash = (uint16_t)((hash ^ hash >> 7) * 40503u + cells[i]);
    return hash;
}

static bool is_colour_alone(unsigned style) {
    return style == STYLE_PLAIN || style >= STYLE_COMMENT;
}

// One colour replaces another with no need for the "0;" that resets the rest.
static void set_style(Screen *screen, unsigned style) {
    bool is_recolouring =
        style != STYLE_PLAIN && is_colour_alone(style) && is_colour_alone(screen->style);
    if (screen->style != style)
        printf("\033[%sm", style_codes[style] + (is_recolouring ? 2 : 0));
    screen->style = (uint8_t)style;
}

static void move_to(Screen *screen, unsigned x, unsigned y) {
    if (screen->y != y && x == 0)
        printf("\033[%uH", y + 1);
    else if (screen->y != y || x < screen->x)
        printf("\033[%u;%uH", y + 1, x + 1);
    else if (x > screen->x)
        printf("\033[%uC", x - screen->x);
    screen->x = (uint8_t)x;
    screen->y = (uint8_t)y;
}

static void send_cell(Screen *screen, Cell cell) {
    unsigned code = cell & ((1u << CODE_BITS) - 1);
    if (cell != 0 || !is_colour_alone(screen->style))
        set_style(screen, cell >> CODE_BITS);
    char bytes[UTF8_LONGEST];
    fwrite(bytes, 1, utf8_encode(code ? code : ' ', bytes), stdout);
    screen->x++;
}

// What a cell would hold if all from `start` on were moved right by that many, or left.
static Cell shifted(const Cell *cells, unsigned columns, unsigned start, int by, unsigned x) {
    int from = (int)x - by;
    return from >= (int)start && from < (int)columns ? cells[from] : 0;
}

static unsigned count_differences(const Cell *shown, const Row *row, unsigned columns,
                                  unsigned start, int by) {
    unsigned count = 0;
    for (unsigned x = start; x < columns; x++)
        count += shifted(shown, columns, start, by, x) != row->cells[x] ? 1 : 0;
    return count;
}

// Typing in the middle of a line moves the rest of it, and so does scrolling it sideways, which the
// terminal can do by itself. This needs to know the cells that are shown, so it is for boards where
// a chunk is one cell.
static void shift_cells(Screen *screen, unsigned y, const Row *row, Cell *shown) {
    unsigned start = 0, columns = screen->columns;
    while (start < columns && shown[start] == row->cells[start])
        start++;
    unsigned fewest = count_differences(shown, row, columns, start, 0);
    int best = 0;
    for (int tried = -LONGEST_SHIFT - 1; tried <= LONGEST_SHIFT + 1 && fewest > SHIFT_COST;
         tried++) {
        int sideways =
            tried < 0 ? -(int)screen_sideways_step(screen) : (int)screen_sideways_step(screen);
        int by = abs(tried) > LONGEST_SHIFT ? sideways : tried;
        unsigned cost = count_differences(shown, row, columns, start, by) + SHIFT_COST;
        if (cost < fewest) {
            fewest = cost;
            best = by;
        }
    }
    if (best == 0)
        return;
    move_to(screen, start, y);
    set_style(screen, STYLE_PLAIN);
    printf(best > 0 ? "\033[%d@" : "\033[%dP", abs(best));
    for (unsigned i = start; i < columns; i++) {
        unsigned x = best > 0 ? columns - 1 - (i - start) : i;
        shown[x] = shifted(shown, columns, start, best, x);
    }
}

static unsigned blank_from(const Row *row, unsigned columns) {
    while (columns > 0 && row->cells[columns - 1] == 0)
        columns--;
    return columns;
}

static void erase_rest(Screen *screen, unsigned x, unsigned y, uint16_t *hashes) {
    move_to(screen, x, y);
    if (!is_colour_alone(screen->style))
        set_style(screen, STYLE_PLAIN);
    fputs("\033[K", stdout);
    memset(hashes + x / CHUNK_CELLS, 0, chunks_in(screen->columns - x) * sizeof *hashes);
}

void screen_draw(Screen *screen, unsigned y, const Row *row, unsigned from) {
    uint16_t *hashes = &screen->hashes[y * chunks_in(screen->columns)];
    if (CHUNK_CELLS == 1 && from == 0)
        shift_cells(screen, y, row, hashes);
    unsigned blank = blank_from(row, screen->columns);
    for (unsigned x = from; x < screen->columns; x += CHUNK_CELLS) {
        uint16_t hash = hash_chunk(&row->cells[x]);
        if (hashes[x / CHUNK_CELLS] == hash)
            continue;
        if (x >= blank) {
            erase_rest(screen, x, y, hashes);
            return;
        }
        hashes[x / CHUNK_CELLS] = hash;
        if (screen->y != y || screen->x < from || x - screen->x > CHEAPER_THAN_A_MOVE)
            move_to(screen, x, y);
        while (screen->x < x + CHUNK_CELLS)
            send_cell(screen, row->cells[screen->x]);
    }
}

static void add_to_hash(char byte) {
    foreign_hash = crc32_update(foreign_hash, &byte, 1);
}

// The row's own hashes are made to match no cells, and two of them keep the printer's.
void screen_draw_foreign(Screen *screen, unsigned y, unsigned columns, RowPrinter *print,
                         void *context) {
    uint16_t *hashes = &screen->hashes[y * chunks_in(screen->columns)];
    foreign_hash = 0;
    console_divert(add_to_hash);
    print(context);
    console_divert(NULL);
    uint32_t hash = foreign_hash | 0xc000c000;
    if (memcmp(hashes, &hash, sizeof hash) == 0)
        return;
    memset(hashes, 0xff, chunks_in(columns) * sizeof *hashes);
    memcpy(hashes, &hash, sizeof hash);
    move_to(screen, 0, y);
    set_style(screen, STYLE_PLAIN);
    unsigned width = print(context);
    if (width < columns)
        printf("\033[%uX", columns - width);
    screen->y = NOWHERE;
}

// Within a scrolling region, ESC M at its top moves it down a row, and ESC D at its bottom up.
void screen_shift_rows(Screen *screen, unsigned top, unsigned bottom, int by) {
    unsigned count = (unsigned)abs(by), chunks = chunks_in(screen->columns);
    if (by == 0 || top + count > bottom)
        return;
    unsigned tail = bottom + 1 - count, inserted = by > 0 ? top : tail;
    set_style(screen, STYLE_PLAIN);
    printf("\033[%u;%ur\033[%uH", top + 1, bottom + 1, (by > 0 ? top : bottom) + 1);
    for (unsigned i = 0; i < count; i++)
        fputs(by > 0 ? "\033M" : "\033D", stdout);
    fputs("\033[r", stdout);
    screen->y = NOWHERE;
    uint16_t *upper = &screen->hashes[top * chunks], *lower = upper + count * chunks;
    memmove(by > 0 ? lower : upper, by > 0 ? upper : lower, (tail - top) * chunks * sizeof *upper);
    memset(&screen->hashes[inserted * chunks], 0, count * chunks * sizeof *upper);
}

void screen_end_frame_at(Screen *screen, unsigned x, unsigned y) {
    set_style(screen, STYLE_PLAIN);
    move_to(screen, x, y);
    console_flush();
}

void screen_end_frame(Screen *screen) {
    set_style(screen, STYLE_PLAIN);
    fputs("\033[H", stdout);
    screen->x = screen->y = 0;
    console_flush();
}

static void put_code(Row *row, Style style, unsigned code) {
    if (code == ' ' && is_colour_alone(style))
        style = STYLE_PLAIN;
    if (row->x < row->end)
        row->cells[row->x++] = (Cell)(style << CODE_BITS | (code == ' ' ? 0 : code));
}

void row_fill(Row *row, Style style, char filler, unsigned to) {
    while (row->x < MIN_OF(to, row->end))
        put_code(row, style, (unsigned char)filler);
}

// Latin, Greek and Cyrillic letters, less the marks that combine with them.
static bool is_one_column(unsigned code) {
    return (code >= ' ' && code < 0x7f) || (code >= 0xa0 && code < 0x300 && code != 0xad) ||
           (code >= 0x370 && code < 0x483);
}

void row_put(Row *row, Style style, const char *text, size_t length) {
    const uint8_t *bytes = (const uint8_t *)text, *end = bytes + length;
    for (unsigned start = row->x; bytes < end && row->x < row->end;) {
        uint32_t code;
        size_t size = utf8_decode(bytes, (size_t)(end - bytes), &code);
        bool is_valid = code < 0x80 || size > 1;
        bytes += size;
        if (code == '\t')
            row_fill(row, style, ' ', row->x + TAB_STOP - (row->x - start) % TAB_STOP);
        else
            put_code(row, style, is_valid && is_one_column(code) ? code : '?');
    }
}

void row_print(Row *row, Style style, const char *format, ...) {
    char text[LIMIT_VIEW_COLUMNS / 2 + 8];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    row_put(row, style, text, strlen(text));
}
