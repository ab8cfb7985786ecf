// Where the Session's program comes from: source that is pasted, typed, loaded or edited.
//
// Source is assembled as it arrives, and kept too (text/text.h). After a change to the kept text
// the program is stale, and is assembled again when something next needs it.
#pragma once

#include "apps/session/session.h"

// Throws the program away with its guest. `undo` brings its text back.
void source_discard(void);

// Throws away the text and its history too, and trusts nothing in the arena.
void source_forget_all(void);

// Pasted source. Unless a program is open, it begins a new one.
void source_feed(const char *bytes, size_t size);

// The same from a file. Returns 0, or an ExitStatus after a diagnostic.
int source_add_file(const char *path);

// Bytes were lost here, so the program must not run.
void source_mark_lost(void);

// Takes back a paste that was cut short.
void source_abandon_paste(void);

// Whether the text assembles. Its errors are emitted only if they are new.
bool source_assembles(void);

bool source_is_open(void);

// Whether an open program has errors that are waiting for the paste to end.
bool source_has_errors(void);

// Whether the open program has a macro or label of that name, which hides a command.
bool source_defines_word(const char *word, size_t length);

// The same, or a mnemonic. Slow.
bool source_claims_word(const char *word, size_t length);

// Where the assembler's diagnostics go.
void source_report(const Diagnostic *diagnostic);

// Ends the guest and the program, but not the tools' settings for it. Call before changing the
// text.
void source_invalidate(void);

// Assembles the kept text again, and leaves the program open.
void source_reopen(void);

// Gives a build the files that were named or typed, as they are kept.
void source_feed_roots(Build *build);

// The text is now another program's, so breakpoints and the like are void.
void source_forget_program(void);

// Adds a line, with its end, to the open program. If it does not assemble, its errors are emitted,
// nothing changes, and the result is false.
bool source_add_line(const char *line, size_t size);

// Changes by hand: change.c

typedef enum {
    LINE_TAKEN,
    LINE_REFUSED,       // after its errors
    LINE_WOULD_REPLACE, // it is good, but would begin a new program: source_feed does that
} LineVerdict;

// A line that a person typed, with its end. It never costs the program or its guest.
LineVerdict source_type_line(const char *line, size_t size);

// The kept file that a name, or the end of a path, means; the first file for NULL. An included file
// is read in now. Gives its index, or -1 after a diagnostic.
int source_find_file(const char *name);

// Whether source_find_file would know the name; silent.
bool source_has_file(const char *name);

// Makes a change as one step of `undo`. If `line` is not 0 it is the number of the new line, and
// the change is refused if that line does not assemble. Returns 0, or an ExitStatus after a
// diagnostic.
int source_change(const Splice *splice, uint32_t line);

// As text_undo, for the whole Session. False after a diagnostic.
bool source_undo(bool redo, TextPlace *place);
