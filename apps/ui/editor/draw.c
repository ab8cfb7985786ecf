// Draws the editor. Every row is put together for each frame, and the Screen sends what changed.
// There are no line numbers beside the text: a new line would change all of those below it.
#include "apps/ui/editor/state.h"
#include "apps/ui/files/save.h"
#include "kernel/lib/bytes.h"

#include <string.h>

enum { KEY_COLUMNS = 13, PLACE_COLUMNS = 26 };

// Each is a key, a blank and its meaning.
static const char *const keys[2][6] = {
    {"^O Save", "^R Run", "^W Search", "^K Cut", "M-A Select", "M-U Undo"},
    {"^X Exit", "^T Errors", "^_ Go to", "^U Paste", "M-6 Copy", "^G More keys"},
};

static void begin_row(const Editor *editor, Row *row) {
    *row = (Row){.end = editor_screen(editor)->columns};
}

static void draw_title(const Editor *editor, Row *row, uint32_t line) {
    const TextFile *file = editor_text(editor);
    const char *name = save_default_name(editor->file);
    name = name ? name : file->name;
    unsigned columns = row->end, room = columns - PLACE_COLUMNS - 4;
    size_t length = strlen(name), shown = MIN_OF(length, room);
    row_fill(row, STYLE_BAR, ' ', 1);
    row_put(row, STYLE_BAR, name + length - shown, shown);
    row_print(row, STYLE_BAR, "%s", file->unsaved ? " *" : "");
    row_fill(row, STYLE_BAR, ' ', columns - PLACE_COLUMNS);
    row_print(row, STYLE_BAR, "line %u,", line);
    row_fill(row, STYLE_BAR, ' ', columns - PLACE_COLUMNS / 2);
    row_print(row, STYLE_BAR, "column %u", editor_column(editor) + 1);
    row_fill(row, STYLE_BAR, ' ', columns);
}

// A line too long for the screen is moved left, half a screen at a time, while the cursor is in it.
static uint32_t hidden_columns(const Editor *editor, uint32_t column) {
    uint32_t half = screen_sideways_step(editor_screen(editor));
    return column < 2 * half ? 0 : (column / half - 1) * half;
}

static bool is_selected(const Editor *editor, uint32_t offset) {
    return editor->mark != NO_MARK && offset >= MIN_OF(editor->cursor, editor->mark) &&
           offset < MAX_OF(editor->cursor, editor->mark);
}

static void draw_line(const Editor *editor, Row *row, uint32_t at, uint32_t hidden) {
    const TextFile *file = editor_text(editor);
    const char *text = text_bytes(file);
    uint32_t end = text_line_end(file, at), token_end = at, column = 0;
    bool is_first = true;
    Style colour = STYLE_PLAIN;
    for (uint32_t next; at < end && row->x < row->end; at = next) {
        if (at >= token_end)
            token_end = at + editor_token(text + at, text + end, &is_first, &colour);
        next = editor_after(file, at);
        column = editor_column_after(column, text[at]);
        Style style = is_selected(editor, at) ? STYLE_BAR : colour;
        if (column > hidden && text[at] == '\t')
            row_fill(row, style, ' ', GUTTER + column - hidden);
        else if (column > hidden)
            row_put(row, style, text + at, next - at);
    }
    if (at < end) {
        row->x--;
        row_put(row, STYLE_BAR, ">", 1);
    }
}

static void draw_text(const Editor *editor, Row *row, uint32_t cursor_line) {
    const TextFile *file = editor_text(editor);
    uint32_t at = text_line_start(file, editor->cursor);
    for (uint32_t line = cursor_line; line > editor->top_line; line--)
        at = text_line_start(file, editor_before(file, at));
    for (unsigned y = 0; y < editor_text_rows(editor); y++, at = text_next_line(file, at)) {
        uint32_t line = editor->top_line + y;
        uint32_t hidden = line == cursor_line ? hidden_columns(editor, editor_column(editor)) : 0;
        begin_row(editor, row);
        if (editor_error_at(editor, line))
            row_put(row, STYLE_BREAK, "!", 1);
        else if (hidden != 0)
            row_put(row, STYLE_BAR, "<", 1);
        row->x = GUTTER;
        draw_line(editor, row, at, hidden);
        screen_draw(editor_screen(editor), ROWS_ABOVE + y, row, 0);
    }
}

// Brings the cursor into sight, and lets the terminal move the rows that it already has.
static void scroll(Editor *editor, uint32_t line) {
    Screen *screen = editor_screen(editor);
    uint32_t rows = editor_text_rows(editor), top = editor->top_line,
             bottom = ROWS_ABOVE + rows - 1;
    if (editor->shift_line >= top && editor->shift_line < top + rows)
        screen_shift_rows(screen, ROWS_ABOVE + editor->shift_line - top, bottom, editor->shift);
    editor->shift = 0;
    if (line + 1 < top || line > top + rows)
        editor->top_line = line > rows / 2 ? line - rows / 2 : 1;
    else if (line < top)
        editor->top_line = line;
    else if (line == top + rows)
        editor->top_line++;
    screen_shift_rows(screen, ROWS_ABOVE, bottom, (int)(top - editor->top_line));
}

static void put_text(Row *row, Style style, const char *text) {
    row_put(row, style, text, strlen(text));
}

// Away from a marked line, it shows the first error.
static void draw_message(const Editor *editor, Row *row, uint32_t line) {
    const EditorMemory *memory = editor_memory(editor);
    const MarkedError *error = editor_error_at(editor, line);
    if (memory->message[0]) {
        put_text(row, STYLE_HEADING, memory->message);
    } else if (error || editor->error_count != 0) {
        error = error ? error : memory->errors;
        if (editor_error_at(editor, error->line))
            row_print(row, STYLE_BREAK, "line %u: ", error->line);
        put_text(row, STYLE_BREAK, error->text);
    }
}

static void draw_keys(const Editor *editor, Row *row, unsigned y) {
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        begin_row(editor, row);
        for (size_t k = 0; k < COUNT_OF(keys[i]); k++) {
            size_t length = strcspn(keys[i][k], " ");
            row->x = k * KEY_COLUMNS;
            row_put(row, STYLE_BAR, keys[i][k], length);
            put_text(row, STYLE_PLAIN, keys[i][k] + length);
        }
        screen_draw(editor_screen(editor), y + i, row, 0);
    }
}

void editor_draw(Editor *editor, const char *question, const char *answer) {
    Screen *screen = editor_screen(editor);
    uint32_t line = editor_line(editor), column = editor_column(editor);
    unsigned message_y = screen->rows - ROWS_BELOW;
    Row row;
    scroll(editor, line);
    begin_row(editor, &row);
    draw_title(editor, &row, line);
    screen_draw(screen, 0, &row, 0);
    draw_keys(editor, &row, message_y + 1);
    draw_text(editor, &row, line);
    begin_row(editor, &row);
    if (question) {
        put_text(&row, STYLE_HEADING, question);
        put_text(&row, STYLE_PLAIN, answer);
    } else {
        draw_message(editor, &row, line);
    }
    screen_draw(screen, message_y, &row, 0);
    if (question)
        screen_end_frame_at(screen, MIN_OF(row.x, row.end - 1), message_y);
    else
        screen_end_frame_at(screen, GUTTER + column - hidden_columns(editor, column),
                            ROWS_ABOVE + line - editor->top_line);
}
