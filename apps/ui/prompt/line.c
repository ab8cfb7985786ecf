// Editing keys, echo and history for the line at the prompt.
#include "apps/ui/prompt/line.h"

#include "apps/ui/shell.h"
#include "kernel/console.h"
#include "kernel/lib/utf8.h"

#include <string.h>

#define CONTROL(letter) ((letter) - '@')
enum { RUBOUT = 0x7f };

// The newest line first, each with its NUL; old ones fall off the end.
static char history[LIMIT_RECALL_BYTES];

void line_clear(LineEditor *editor) {
    editor->length = editor->cursor = editor->recalled = 0;
    editor->line[0] = '\0';
}

void line_echo(char byte) {
    bool is_control = (uint8_t)byte < ' ' && byte != '\t' && byte != '\n';
    console_put(is_control ? '?' : byte);
}

static void print_start(const LineEditor *editor, size_t length) {
    fputs("\r" PROMPT, stdout);
    for (size_t i = 0; i < length; i++)
        line_echo(editor->line[i]);
}

// Printing the start again puts the cursor right, whatever tabs and UTF-8 do to columns.
void line_redraw(const LineEditor *editor) {
    if (!editor->echo)
        return;
    print_start(editor, editor->length);
    fputs("\033[K", stdout);
    if (editor->cursor != editor->length)
        print_start(editor, editor->cursor);
}

bool line_insert(LineEditor *editor, char byte) {
    if (editor->length == LIMIT_COMMAND_BYTES)
        return false;
    char *place = &editor->line[editor->cursor];
    size_t after = editor->length++ - editor->cursor++;
    if (after != 0)
        memmove(place + 1, place, after);
    *place = byte;
    editor->line[editor->length] = '\0';
    if (after != 0)
        line_redraw(editor);
    else if (editor->echo)
        line_echo(byte);
    return true;
}

void line_take_text(LineEditor *editor, bool echo) {
    if (editor->cursor != editor->length)
        return;
    size_t room = LIMIT_COMMAND_BYTES - editor->length;
    editor->cursor = editor->length += shell_text(&editor->line[editor->length], room, echo);
    editor->line[editor->length] = '\0';
}

static size_t character_before(const LineEditor *editor) {
    size_t place = editor->cursor;
    while (place > 0 && utf8_continues(editor->line[--place]))
        continue;
    return place;
}

static size_t character_after(const LineEditor *editor) {
    size_t place = editor->cursor;
    while (place < editor->length && utf8_continues(editor->line[++place]))
        continue;
    return place;
}

static size_t word_before(const LineEditor *editor) {
    size_t place = editor->cursor;
    while (place > 0 && editor->line[place - 1] == ' ')
        place--;
    while (place > 0 && editor->line[place - 1] != ' ')
        place--;
    return place;
}

static void erase(LineEditor *editor, size_t from, size_t to) {
    memmove(editor->line + from, editor->line + to, editor->length - to + 1);
    editor->length -= to - from;
    editor->cursor = from;
}

// Line 1 is the newest, and line 0 is empty. NULL past the oldest that is still whole.
static const char *history_line(size_t number) {
    const char *line = "", *next = history;
    for (; number != 0; number--) {
        const char *end = memchr(next, '\0', (size_t)(history + sizeof history - next));
        if (!end || end == next)
            return NULL;
        line = next;
        next = end + 1;
    }
    return line;
}

static void recall(LineEditor *editor, size_t number) {
    const char *line = history_line(number);
    if (!line)
        return;
    editor->length = editor->cursor = strlen(line);
    editor->recalled = number;
    memcpy(editor->line, line, editor->length + 1);
}

const char *line_last_remembered(void) {
    const char *line = history_line(1);
    return line ? line : "";
}

void line_recall_last(LineEditor *editor) {
    recall(editor, 1);
}

void line_remember(const LineEditor *editor) {
    size_t size = editor->length + 1u;
    if (size == 1 || size > sizeof history || strncmp(history, editor->line, size) == 0)
        return;
    memmove(history + size, history, sizeof history - size);
    memcpy(history, editor->line, size);
}

void line_forget_history(void) {
    history[0] = '\0';
}

void line_edit(LineEditor *editor, int key) {
    switch (key) {
    case RUBOUT:
    case '\b': erase(editor, character_before(editor), editor->cursor); break;
    case KEY_DELETE:
    case CONTROL('D'): erase(editor, editor->cursor, character_after(editor)); break;
    case CONTROL('W'): erase(editor, word_before(editor), editor->cursor); break;
    case CONTROL('U'): erase(editor, 0, editor->cursor); break;
    case CONTROL('K'): erase(editor, editor->cursor, editor->length); break;
    case KEY_LEFT: editor->cursor = character_before(editor); break;
    case KEY_RIGHT: editor->cursor = character_after(editor); break;
    case KEY_HOME:
    case CONTROL('A'): editor->cursor = 0; break;
    case KEY_END:
    case CONTROL('E'): editor->cursor = editor->length; break;
    case KEY_UP: recall(editor, editor->recalled + 1u); break;
    case KEY_DOWN: recall(editor, editor->recalled - (editor->recalled != 0)); break;
    default: return;
    }
    line_redraw(editor);
}
