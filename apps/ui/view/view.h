// The full-screen view: view.c reads the keys, and panes.c draws.
#pragma once

#include "apps/analysis/debug/debug.h"
#include "apps/ui/screen/screen.h"

// It lives in a buffer of the arena, followed by its Screen, so it moves whenever the guest runs.
typedef struct View {
    uint32_t drawn_count, drawn_pc; // where the guest stood when last drawn
    uint32_t drawn_ms;
    // Lines of `file` or, where there is no source text, addresses.
    uint32_t top, cursor, file;
    uint32_t data;      // the first address of the data pane
    uint32_t changed;   // bit n: the nth register shown is highlighted
    uint32_t shown[32]; // their values, folded to a word
    uint16_t output_size;
    uint8_t code_rows, data_bytes;
    uint8_t message_size;
    bool message_complete;
    bool by_address, floats;
    bool running, animated; // the latter for a move that is longer than a step
    char message[LIMIT_VIEW_COLUMNS];
    char output[LIMIT_VIEW_OUTPUT_BYTES]; // the end of what the guest printed
} View;

static inline Screen *view_screen(View *view) {
    return (Screen *)(view + 1);
}

// Brings the cursor, the highlights and the data pane to where the guest now is.
void view_follow(View *view, const Guest *guest);

void view_draw(View *view, const Guest *guest);

// By so many rows; the pane scrolls with it.
void view_move_cursor(View *view, const Guest *guest, int rows);
