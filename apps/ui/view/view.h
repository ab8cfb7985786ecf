// The full-screen view: view.c reads the keys, and panes.c lays out the panes.
#pragma once

#include "apps/analysis/debug/debug.h"
#include "apps/ui/screen/screen.h"

typedef enum {
    FORMAT_HEX,
    FORMAT_SIGNED,
    FORMAT_UNSIGNED,
    FORMAT_CHARACTERS,
    FORMAT_COUNT
} ViewFormat;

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
    uint16_t data_bytes; // that the data pane shows
    uint8_t code_rows;
    uint8_t message_size;
    bool message_complete;
    uint8_t format; // ViewFormat
    bool by_address, floats;
    bool wants_data; // the user has asked for an address, so devices do not push that pane out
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

// Moves the cursor to a line or an instruction. False if the source pane cannot show it.
bool view_show_line(View *view, const Guest *guest, SourceLine line);
void view_show_code(View *view, const Guest *guest, uint32_t address);
