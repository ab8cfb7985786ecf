// The editor's keys that change the text.
#include "apps/ui/editor/state.h"
#include "kernel/lib/bytes.h"

#include <string.h>

// Makes a change and leaves the cursor after it. `bytes` is NULL for those of the clipboard.
static void replace(Editor *editor, Action action, uint32_t start, uint32_t end, const char *bytes,
                    uint32_t size) {
    if (start == end && size == 0)
        return;
    if (action != editor->last_action || action == ACTION_OTHER)
        text_begin_step();
    const char *text = text_bytes(editor_text(editor));
    uint32_t line = 1 + text_count_ends(text, start);
    uint32_t removed_ends = text_count_ends(text + start, end - start);
    uint32_t added_ends =
        text_count_ends(bytes ? bytes : (const char *)editor->clipboard.bytes, size);
    source_invalidate();
    if (!text_splice(&(Splice){editor->file, start, end - start, bytes, size,
                               bytes ? NULL : &editor->clipboard})) {
        editor_say(editor, "No more text fits in this board's RAM");
        return;
    }
    session.source.by_hand = true;
    editor_follow_change(editor, line, removed_ends, added_ends);
    bool keeps_line_start = text_line_start(editor_text(editor), start) != start;
    editor->shift_line = keeps_line_start ? line + 1 : line;
    editor->shift += (int32_t)(added_ends - removed_ends);
    editor->action = action;
    editor->cursor = start + size;
    editor->mark = NO_MARK;
    editor->goal_column = editor_column(editor);
}

// Both are the cursor if nothing is selected.
static uint32_t selection_start(const Editor *editor) {
    return MIN_OF(editor->cursor, editor->mark);
}

static uint32_t selection_end(const Editor *editor) {
    return editor->mark == NO_MARK ? editor->cursor : MAX_OF(editor->cursor, editor->mark);
}

void editor_insert(Editor *editor, const char *bytes, size_t size) {
    replace(editor, ACTION_TYPING, selection_start(editor), selection_end(editor), bytes, size);
}

void editor_delete(Editor *editor, bool backwards) {
    uint32_t start = selection_start(editor), end = selection_end(editor);
    if (start == end && backwards)
        start = editor_before(editor_text(editor), start);
    else if (start == end)
        end = editor_after(editor_text(editor), end);
    replace(editor, ACTION_DELETING, start, end, "", 0);
}

// As in nano, it takes the selection or else the cursor's whole line.
void editor_cut(Editor *editor, bool only_copy) {
    uint32_t start = selection_start(editor), end = selection_end(editor);
    bool is_line = start == end;
    if (is_line) {
        start = text_line_start(editor_text(editor), start);
        end = text_next_line(editor_text(editor), end);
    }
    editor->action = ACTION_CUTTING;
    if (start == end)
        return;
    uint32_t kept = editor->last_action == ACTION_CUTTING ? editor->clipboard.size : 0;
    if (!buffer_reserve(session.text.arena, &editor->clipboard, kept + end - start)) {
        editor_say(editor, "This board has no RAM to hold that much");
        return;
    }
    memcpy(editor->clipboard.bytes + kept, text_bytes(editor_text(editor)) + start, end - start);
    editor->clipboard.size = kept + end - start;
    editor->mark = NO_MARK;
    if (!only_copy)
        replace(editor, ACTION_CUTTING, start, end, "", 0);
    else if (is_line)
        editor->cursor = end;
}

void editor_paste(Editor *editor) {
    if (editor->clipboard.size == 0)
        editor_say(editor, "Nothing has been cut or copied");
    else
        replace(editor, ACTION_OTHER, selection_start(editor), selection_end(editor), NULL,
                editor->clipboard.size);
}

// The marks are dropped, and come back when the text is next checked.
void editor_undo(Editor *editor, bool redo) {
    TextPlace place;
    uint32_t lines_before = text_count_lines(editor_text(editor));
    if (text_undo_is_whole(redo)) {
        editor_say(editor, "That was another program: %s at the prompt brings it back",
                   redo ? "redo" : "undo");
        return;
    }
    if (!source_undo(redo, &place))
        return;
    editor->file = place.file;
    editor->cursor = place.offset;
    editor->mark = NO_MARK;
    editor->goal_column = editor_column(editor);
    editor->error_count = 0;
    editor->changed_line = UINT32_MAX;
    editor->shift = (int32_t)(text_count_lines(editor_text(editor)) - lines_before);
    editor->shift_line = editor_line(editor) + (editor->goal_column != 0 ? 1 : 0);
}

void editor_end_last_line(Editor *editor) {
    const TextFile *file = editor_text(editor);
    if (!file->unsaved)
        return;
    const char *newline = text_newline(file);
    if (text_line_start(file, file->size) == file->size)
        return;
    uint32_t end = file->size;
    source_invalidate();
    text_splice(&(Splice){editor->file, end, .bytes = newline, .size = strlen(newline)});
}
