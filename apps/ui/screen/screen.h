// A terminal that is drawn a row at a time, and sent only what changed. It remembers a hash of each
// chunk of a row; where RAM allows, a chunk is one cell and the hash is the cell itself.
#pragma once

#include "kernel/limits.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CHUNK_CELLS = LIMIT_SCREEN_CHUNK_CELLS };

typedef enum {
    STYLE_PLAIN,
    STYLE_BAR,
    STYLE_HEADING,
    STYLE_CURRENT,
    STYLE_CHANGED,
    STYLE_BREAK,
    // Colours of source text. A blank looks the same in all of them.
    STYLE_COMMENT,
    STYLE_LABEL,
    STYLE_OPERATION,
    STYLE_REGISTER,
    STYLE_LITERAL,
} Style;

typedef uint16_t Cell; // the style above an 11-bit code point; 0 is a plain space

typedef struct Screen {
    uint8_t columns, rows;
    uint8_t x, y, style; // the terminal's own
    uint16_t hashes[];
} Screen;

// A row that is being put together. Text is cut off at `end`.
typedef struct Row {
    unsigned x, end;
    Cell cells[LIMIT_VIEW_COLUMNS];
} Row;

size_t screen_size(unsigned columns, unsigned rows);

// A row that scrolls sideways by this many columns is cheap to draw.
static inline unsigned screen_sideways_step(const Screen *screen) {
    return screen->columns / 2u - 1;
}

// Switches to the terminal's other screen, and back.
void screen_enter(void);
void screen_leave(void);

void screen_clear(Screen *screen);

// Sends a row from a column on, which must start a chunk.
void screen_draw(Screen *screen, unsigned y, const Row *row, unsigned from);

// For the first `columns` of a row that someone else prints, giving its width.
typedef unsigned RowPrinter(void *context);
void screen_draw_foreign(Screen *screen, unsigned y, unsigned columns, RowPrinter *print,
                         void *context);

// Moves the rows from `top` to `bottom` down by that many, or up, as the terminal can do by itself.
void screen_shift_rows(Screen *screen, unsigned top, unsigned bottom, int by);

// Sends what is waiting, and leaves the cursor in the top corner or at a place.
void screen_end_frame(Screen *screen);
void screen_end_frame_at(Screen *screen, unsigned x, unsigned y);

// UTF-8. Tabs count from where the text starts; what may not be one column wide becomes "?".
void row_put(Row *row, Style style, const char *text, size_t length);
void row_print(Row *row, Style style, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void row_fill(Row *row, Style style, char filler, unsigned to);
