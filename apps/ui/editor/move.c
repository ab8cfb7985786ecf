// Moves the editor's cursor.
#include "apps/ui/editor/state.h"
#include "apps/ui/shell.h"
#include "kernel/lib/bytes.h"
#include "kernel/lib/utf8.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { TAB_STOP = 8 };

uint32_t editor_line(const Editor *editor) {
    return 1 + text_count_ends(text_bytes(editor_text(editor)), editor->cursor);
}

uint32_t editor_after(const TextFile *file, uint32_t offset) {
    const char *at = text_bytes(file) + offset;
    if (offset == file->size || *at == '\r' || *at == '\n')
        return text_next_line(file, offset);
    return offset + utf8_decode(at, file->size - offset, &(uint32_t){0});
}

// The longest character, or CRLF, that ends there.
uint32_t editor_before(const TextFile *file, uint32_t offset) {
    uint32_t size = MIN_OF(offset, UTF8_LONGEST);
    while (size > 1 && editor_after(file, offset - size) != offset)
        size--;
    return offset - size;
}

uint32_t editor_column_after(uint32_t column, char byte) {
    return byte == '\t' ? column + TAB_STOP - column % TAB_STOP : column + 1;
}

uint32_t editor_column(const Editor *editor) {
    const TextFile *file = editor_text(editor);
    uint32_t column = 0;
    for (uint32_t at = text_line_start(file, editor->cursor); at < editor->cursor;
         at = editor_after(file, at))
        column = editor_column_after(column, text_bytes(file)[at]);
    return column;
}

void editor_go_to(Editor *editor, uint32_t line, uint32_t byte_in_line) {
    const TextFile *file = editor_text(editor);
    uint32_t start = text_find_line(file, line);
    editor->cursor = start + MIN_OF(byte_in_line, text_line_end(file, start) - start);
    editor->goal_column = editor_column(editor);
    editor->mark = NO_MARK;
}

static void move_lines(Editor *editor, int count) {
    const TextFile *file = editor_text(editor);
    uint32_t at = text_line_start(file, editor->cursor);
    for (; count < 0 && at != 0; count++)
        at = text_line_start(file, editor_before(file, at));
    for (; count > 0 && text_line_end(file, at) != file->size; count--)
        at = text_next_line(file, at);
    uint32_t end = text_line_end(file, at), column = 0;
    while (at < end &&
           (column = editor_column_after(column, text_bytes(file)[at])) <= editor->goal_column)
        at = editor_after(file, at);
    editor->cursor = at;
}

static bool starts_word(const TextFile *file, uint32_t at) {
    const unsigned char *bytes = (const unsigned char *)text_bytes(file);
    return at == 0 || at == file->size || (isalnum(bytes[at]) && !isalnum(bytes[at - 1]));
}

static uint32_t move_sideways(const TextFile *file, uint32_t at, bool forwards, bool by_words) {
    do
        at = forwards ? editor_after(file, at) : editor_before(file, at);
    while (by_words && !starts_word(file, at));
    return at;
}

// Ctrl takes it further: by a word, or to an end of the file.
static bool move_in_line(Editor *editor, int key, bool far) {
    const TextFile *file = editor_text(editor);
    switch (key) {
    case KEY_LEFT:
    case KEY_RIGHT:
        editor->cursor = move_sideways(file, editor->cursor, key == KEY_RIGHT, far);
        break;
    case KEY_HOME: editor->cursor = far ? 0 : text_line_start(file, editor->cursor); break;
    case KEY_END: editor->cursor = far ? file->size : text_line_end(file, editor->cursor); break;
    default: return false;
    }
    editor->goal_column = editor_column(editor);
    return true;
}

bool editor_move(Editor *editor, int key, unsigned modifiers) {
    uint32_t from = editor->cursor;
    int page = (int)editor_text_rows(editor) - 1;
    if (key == KEY_UP || key == KEY_DOWN)
        move_lines(editor, key == KEY_UP ? -1 : 1);
    else if (key == KEY_PAGE_UP || key == KEY_PAGE_DOWN)
        move_lines(editor, key == KEY_PAGE_UP ? -page : page);
    else if (!move_in_line(editor, key, modifiers & WITH_CONTROL))
        return false;
    bool selects = modifiers & WITH_SHIFT;
    if (selects && editor->mark == NO_MARK) {
        editor->mark = from;
        editor->mark_follows_shift = true;
    } else if (!selects && editor->mark_follows_shift) {
        editor->mark = NO_MARK;
    }
    return true;
}

void editor_search(Editor *editor) {
    const TextFile *file = editor_text(editor);
    const char *sought = editor_memory(editor)->sought;
    size_t length = strlen(sought);
    for (uint32_t tried = 1; length != 0 && tried <= file->size; tried++) {
        uint32_t at = (editor->cursor + tried) % file->size;
        if (length > file->size - at || strncasecmp(text_bytes(file) + at, sought, length) != 0)
            continue;
        if (at <= editor->cursor)
            editor_say(editor,
                       at == editor->cursor ? "This is the only match" : "Went on from the top");
        editor->cursor = at;
        editor->goal_column = editor_column(editor);
        return;
    }
    editor_say(editor, "\"%s\" was not found", sought);
}
