// What the editor's files share.
//
// The editor has no copy of the text. It changes the Session's, so `undo`, `save` and breakpoints
// work alike here and at the prompt. Places are byte offsets into one kept file.
#pragma once

#include "apps/session/source.h"
#include "apps/ui/screen/screen.h"

#define NO_MARK UINT32_MAX

// Around the text there is a title above, and a message and two rows of keys below.
enum { ROWS_ABOVE = 1, ROWS_BELOW = 3, GUTTER = 1 };

typedef struct MarkedError {
    uint32_t file_name; // its CRC, since the file need not be a kept one yet
    uint32_t line, column;
    char text[LIMIT_EDITOR_MESSAGE_BYTES];
} MarkedError;

// What is too large for the stack. It lies in a Buffer, and the Screen follows it.
typedef struct EditorMemory {
    MarkedError errors[LIMIT_EDITOR_ERRORS];
    char message[LIMIT_EDITOR_MESSAGE_BYTES]; // shown until the next key
    char sought[LIMIT_SAVED_NAME_BYTES];
} EditorMemory;

// Keys of one kind in a row are one step of undo, and cuts in a row gather in the clipboard.
typedef enum { ACTION_OTHER, ACTION_TYPING, ACTION_DELETING, ACTION_CUTTING } Action;

typedef struct Editor {
    Listener listener; // first, so that an event leads back to the editor
    Buffer memory, clipboard;
    int file;
    uint32_t cursor, mark; // the selection lies between them
    uint32_t top_line;
    uint32_t goal_column;  // that Up and Down keep to
    uint32_t changed_line; // the last that was changed since the text was checked, or 0
    uint32_t shift_line;   // from this line on, the screen's rows are out by `shift`
    int32_t shift;
    uint8_t error_count, action, last_action;
    bool mark_follows_shift; // the selection ends at the first move without Shift
    bool checking;           // diagnostics are the text's errors, and not messages
} Editor;

static inline EditorMemory *editor_memory(const Editor *editor) {
    return (EditorMemory *)editor->memory.bytes;
}

static inline Screen *editor_screen(const Editor *editor) {
    return (Screen *)(editor_memory(editor) + 1);
}

static inline const TextFile *editor_text(const Editor *editor) {
    return text_file(editor->file);
}

static inline unsigned editor_text_rows(const Editor *editor) {
    return editor_screen(editor)->rows - ROWS_ABOVE - ROWS_BELOW;
}

// editor.c

void editor_say(Editor *editor, const char *format, ...) __attribute__((format(printf, 2, 3)));

// move.c

uint32_t editor_line(const Editor *editor);
uint32_t editor_before(const TextFile *file, uint32_t offset); // by a character or a line end
uint32_t editor_after(const TextFile *file, uint32_t offset);
uint32_t editor_column_after(uint32_t column, char byte);
uint32_t editor_column(const Editor *editor);
void editor_go_to(Editor *editor, uint32_t line, uint32_t byte_in_line);

// False if the key is not one that moves.
bool editor_move(Editor *editor, int key, unsigned modifiers);

// Moves to the next match of the text sought, in any letter case, going round at the end.
void editor_search(Editor *editor);

// change.c

void editor_insert(Editor *editor, const char *bytes, size_t size);
void editor_delete(Editor *editor, bool backwards);
void editor_cut(Editor *editor, bool only_copy);
void editor_paste(Editor *editor);
void editor_undo(Editor *editor, bool redo);

// Ends the last line of a file that was changed.
void editor_end_last_line(Editor *editor);

// errors.c

bool editor_hear(Listener *self, const Event *event);

// Assembles the text and marks its errors. Whether there were none.
bool editor_check(Editor *editor);
void editor_go_to_error(Editor *editor, const MarkedError *error);
void editor_go_to_next_error(Editor *editor);
const MarkedError *editor_error_at(const Editor *editor, uint32_t line);

// Keeps the marks on their lines, and takes them off those that changed.
void editor_follow_change(Editor *editor, uint32_t line, uint32_t removed_ends,
                          uint32_t added_ends);

// draw.c

// With a question, the message row shows it and its answer so far, and has the cursor.
void editor_draw(Editor *editor, const char *question, const char *answer);

// colour.c

// The length and the colour of the token at `at`, in a line of source that ends at `end`. Give
// *is_first true at the start of the line. Punctuation leaves *style as it is, which saves bytes.
size_t editor_token(const char *at, const char *end, bool *is_first, Style *style);
