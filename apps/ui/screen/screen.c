#include "apps/ui/screen/screen.h"

#include "kernel/console.h"
#include "kernel/lib/bytes.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { CODE_BITS = 11, TAB_STOP = 8, NOWHERE = UINT8_MAX };
enum { CHEAPER_THAN_A_MOVE = 4 }; // unchanged cells

static const char *const style_codes[] = {
    [STYLE_PLAIN] = "",         [STYLE_BAR] = "0;7",        [STYLE_HEADING] = "0;36",
    [STYLE_CURRENT] = "0;7;32", [STYLE_CHANGED] = "0;7;33", [STYLE_BREAK] = "0;1;31",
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

static void set_style(Screen *screen, unsigned style) {
    if (screen->style != style)
        printf("\033[%sm", style_codes[style]);
    screen->style = (uint8_t)style;
}

static void move_to(Screen *screen, unsigned x, unsigned y) {
    if (screen->y != y || x < screen->x)
        printf("\033[%u;%uH", y + 1, x + 1);
    else if (x > screen->x)
        printf("\033[%uC", x - screen->x);
    screen->x = (uint8_t)x;
    screen->y = (uint8_t)y;
}

static void send_cell(Screen *screen, Cell cell) {
    unsigned code = cell & ((1u << CODE_BITS) - 1);
    set_style(screen, cell >> CODE_BITS);
    if (code >= 0x80)
        putchar((int)(0xc0 | code >> 6));
    putchar((int)(code >= 0x80 ? 0x80 | (code & 0x3f) : code ? code : ' '));
    screen->x++;
}

void screen_draw(Screen *screen, unsigned y, const Row *row, unsigned from) {
    uint16_t *hashes = &screen->hashes[y * chunks_in(screen->columns)];
    for (unsigned x = from; x < screen->columns; x += CHUNK_CELLS) {
        uint16_t hash = hash_chunk(&row->cells[x]);
        if (hashes[x / CHUNK_CELLS] == hash)
            continue;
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

void screen_end_frame(Screen *screen) {
    set_style(screen, STYLE_PLAIN);
    fputs("\033[H", stdout);
    screen->x = screen->y = 0;
    console_flush();
}

static void put_code(Row *row, Style style, unsigned code) {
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
        unsigned code = *bytes++, trailing = 0;
        for (bool leads = code >= 0xc0; leads && bytes < end && (*bytes & 0xc0) == 0x80; trailing++)
            code = (code & 0x1f) << 6 | (*bytes++ & 0x3f);
        if (code == '\t')
            row_fill(row, style, ' ', row->x + TAB_STOP - (row->x - start) % TAB_STOP);
        else
            put_code(row, style, trailing == (code >= 0x80) && is_one_column(code) ? code : '?');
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
