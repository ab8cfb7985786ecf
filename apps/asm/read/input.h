// Where lines come from: files, the files they include, and the macros and repeats they expand.
#pragma once

#include "apps/asm/read/parser.h"

// FRAME_REST holds the statements after a semicolon while a macro or include before them runs.
typedef enum { FRAME_FILE, FRAME_MACRO, FRAME_REPEAT, FRAME_REST } InputKind;

// One source of lines. Its bytes (a block of the file, a macro's arguments, the rest of a line) are
// the end of Input.stack, from `base`. The frame that it interrupted is saved just below them.
typedef struct InputFrame {
    uint32_t base, cursor;
    SourceLine at;     // where the current line's text was written
    SourceLine origin; // the line that its code is credited to: for a macro, the line that used it
    uint8_t kind;      // InputKind
    bool is_origin;    // `origin` follows `at`
    union {
        struct {
            SourceFile *source;
            int32_t handle; // negative if asm_feed brings the bytes, or the file has ended
            uint32_t offset;
            uint8_t state; // reader.c's: in code, in a string or in a comment
            char quote;
            bool after_cr;
        } file;
        struct {
            uint32_t definition; // its offset in Macros.definitions
            uint32_t serial;     // of this use, for \@ and private labels
            uint32_t conditions; // how many .ifs were open at its start
            uint32_t binding;    // of a repeat: this turn's value,
            uint32_t repeats;    // the turns left,
            uint32_t weight;     // and its turns times those of the repeats around it
        } body;
    };
} InputFrame;

typedef struct Input {
    InputFrame frame; // the innermost
    Buffer stack;
    Buffer imports; // the paths that .import has named, each with its NUL
    uint32_t file_count, source_bytes, expanded_bytes, lines_until_poll;
    uint8_t macro_depth, include_depth;
} Input;

// The line being gathered or assembled, without its comments.
typedef struct Line {
    uint32_t length;
    bool ready, too_long;
    bool is_note;          // it starts with #, and is for preprocess.c
    bool goes_on, went_on; // a long list of data is cut after, or before, this part of it
    bool rewritten;        // it differs from the source, so errors must show this text
    bool suspended;        // a frame was pushed or popped: read no further statement from it
    char text[LIMIT_LINE_BYTES + 1];
} Line;

// reader.c. Copies bytes into the line until it is ready. Returns how many it took.
size_t reader_take(Assembler *as, const char *bytes, size_t size);
bool reader_in_comment(const Assembler *as);

// input.c
bool input_open(Assembler *as, const char *name, int32_t handle); // makes the frame that file's
void input_feed(Assembler *as, const char *bytes, size_t size);
void input_run(Assembler *as); // assembles lines until more must be fed
void input_close(Assembler *as);
bool input_push(Assembler *as, InputKind kind); // its lines come when the statement ends
void input_pop(Assembler *as);
bool input_parent(const Assembler *as, InputFrame *frame); // steps outwards; false at the last

// Counts work against LIMIT_EXPANDED_BYTES, so that a short source cannot take for ever.
bool input_charge(Assembler *as, uint64_t bytes);

// include.c. Names are relative to the file being read. `path` receives the one that was opened.
int32_t include_open(Assembler *as, Span name, char path[LIMIT_PATH_BYTES]); // negative on failure
bool include_source(Assembler *as, Span name);
bool include_bytes(Assembler *as, Span name, uint32_t skipped, uint32_t most);
