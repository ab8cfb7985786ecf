// The kept text: the source files of the Session's program, and the changes that `undo` takes back.
//
// It lives in buffers of the program's arena, so that a small board needs no fixed share for it and
// holds only one copy: the Program borrows these lines. The arena is cleared for each new assembly,
// and these buffers stay because their structs are outside it. As with any Buffer, pointers into
// them are stale after an allocation, so places are given as a file's index and an offset.
#pragma once

#include "kernel/files.h"
#include "kernel/lib/arena.h"
#include "kernel/limits.h"

// It is followed by its name, a NUL, and `size` bytes exactly as they came.
typedef struct __attribute__((packed)) TextFile {
    uint32_t size;
    uint16_t name_size;
    bool root : 1;    // it was named or typed, not included by another
    bool typed : 1;   // it came from the console
    bool absent : 1;  // only its name is kept, as for an ELF file
    bool damaged : 1; // bytes were lost as it arrived
    bool unsaved : 1; // no file has these bytes
    bool edited : 1;  // nor has anything else, as the origin of a paste does
    char name[];
} TextFile;

// Replaces `removed` bytes of a file, from `offset` on, with `size` others.
typedef struct Splice {
    int file;
    uint32_t offset, removed;
    const char *bytes; // must not lie in the arena
    uint32_t size;
    const Buffer *from; // or NULL; if given, it holds the bytes instead
} Splice;

typedef struct TextPlace {
    int file; // TEXT_ALL_FILES if the whole program changed
    uint32_t offset;
} TextPlace;

enum { TEXT_ALL_FILES = -1 };

// A kept file that the assembler has open.
typedef struct TextReader {
    uint32_t position;
    uint16_t file; // its index plus 1, or 0 for a free reader
} TextReader;

typedef struct Text {
    Arena *arena;
    Buffer *files;       // TextFiles, one after another
    Buffer *undo, *redo; // see undo.c
    TextReader readers[LIMIT_INCLUDE_DEPTH + 2];
    const Splice *preview; // text_file_system shows the text as if this had been made
    int32_t copied_handle; // plus 1; see text_copy_next_open
    bool copies_next;
    bool held_fast;
    bool lost;          // the board had no RAM to keep this program's text
    bool step_is_whole; // it began by removing every file, so what is added needs no record
    bool step_open;     // the next change belongs to the same step of `undo` as the last
} Text;

// Starts with no text, and an empty arena in that memory.
void text_init(void *memory, size_t size);

// Files

TextFile *text_file(int index);          // NULL past the last
int text_find(const char *name);         // or -1
int text_last_file(void);                // or -1
const TextFile *text_first_edited(void); // or NULL

static inline char *text_bytes(const TextFile *file) {
    return (char *)file->name + file->name_size;
}

// Adds an empty file after the others. NULL if the text is lost, by this or before.
TextFile *text_add_file(const char *name);

// Adds to the last file, as source arrives. If there is no room, the text is lost.
void text_append(const char *bytes, size_t size);

// Takes away the last file, with no step of `undo`.
void text_drop_last_file(void);

// As AsmOptions.kept_text.
const char *text_kept(const char *name, size_t *size);

// Lines. LF, CRLF and CR each end one.

uint32_t text_line_end(const TextFile *file, uint32_t offset);   // before its CR or LF
uint32_t text_next_line(const TextFile *file, uint32_t offset);  // or the file's size
uint32_t text_line_start(const TextFile *file, uint32_t offset); // of the line that it is in
uint32_t text_find_line(const TextFile *file, uint32_t line);    // from 1; past the last, the size
uint32_t text_count_ends(const char *bytes, size_t size);
uint32_t text_count_lines(const TextFile *file);
const char *text_newline(const TextFile *file); // the line end that the file uses

// Changes. The program that was made from the text must be gone first: see source_invalidate.

// The changes from here to the next call are one step of `undo`.
void text_begin_step(void);

// Removes every file, as a step of its own. False if that cannot be undone.
bool text_clear(void);

// Tells the tools which lines changed. False, with nothing changed, if there is no room.
bool text_splice(const Splice *splice);

// Takes back a step, or with `redo` makes it again. False if there is none, or no room.
bool text_undo(bool redo, TextPlace *place);

// Whether that step is the start of another program.
bool text_undo_is_whole(bool redo);

// Decides whether the arena may take the text away when the program needs the RAM.
void text_set_spare(void);

// While it is held fast, the arena never takes the text away.
void text_hold_fast(bool held);

// Emits EVENT_PROGRAM if the arena has taken the text or its history away since the last call.
void text_notice_losses(void);

// Serves the kept files to the assembler, and passes every other name on to session.files.
extern const FileSystem text_file_system;

// The next file opened through it is read from session.files, and appended to the last kept file.
void text_copy_next_open(void);
