// The line editor: one line being typed at the prompt, and the lines before it.
#pragma once

#include "kernel/limits.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PROMPT "rvbox> "

typedef struct LineEditor {
    uint16_t length, cursor;
    uint16_t recalled; // how many lines back the history is showing
    bool echo;
    char line[LIMIT_COMMAND_BYTES + 3]; // always terminated, with room to add a CRLF
} LineEditor;

void line_clear(LineEditor *editor);
void line_redraw(const LineEditor *editor);

// Shows a byte of source, with a ? for one that would control the terminal.
void line_echo(char byte);

// False if the line is full.
bool line_insert(LineEditor *editor, char byte);
// Adds the text that is already waiting, if the cursor is at the end of the line.
void line_take_text(LineEditor *editor, bool echo);

// A key that moves, deletes or recalls; any other is ignored.
void line_edit(LineEditor *editor, int key);

void line_remember(const LineEditor *editor);
void line_forget_history(void);

const char *line_last_remembered(void);

// Puts the last remembered line in the editor, silently.
void line_recall_last(LineEditor *editor);

// Completes the word before the cursor. False if the line is not a command, or the start of one.
bool line_complete(LineEditor *editor);
