// The line editor: one line being typed at the prompt, and the lines before it.
#pragma once

#include "kernel/limits.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PROMPT "rvbox> "

typedef struct Editor {
    uint16_t length, cursor;
    uint16_t recalled; // how many lines back the history is showing
    bool echo;
    char line[LIMIT_COMMAND_BYTES + 1]; // always terminated
} Editor;

void editor_clear(Editor *editor);
void editor_redraw(const Editor *editor);

// Shows a byte of source, with a ? for one that would control the terminal.
void editor_echo(char byte);

// False if the line is full.
bool editor_insert(Editor *editor, char byte);
// Adds the text that is already waiting, if the cursor is at the end of the line.
void editor_take_text(Editor *editor, bool echo);

// A key that moves, deletes or recalls; any other is ignored.
void editor_edit(Editor *editor, int key);

void editor_remember(const Editor *editor);
void editor_forget_history(void);

// Puts the last remembered line in the editor, silently.
void editor_recall_last(Editor *editor);

// Completes the word before the cursor. False if the line is not a command, or the start of one.
bool editor_complete(Editor *editor);
