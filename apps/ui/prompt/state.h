// What the prompt's files share: prompt.c reads keys and runs commands, and intake.c takes source.
#pragma once

#include "apps/ui/prompt/prompt.h"

// The prompt tells a paste from typing by the time between bytes.
enum {
    NEXT_BYTE_US = 2000, // in a paste the next byte comes sooner than this
    SLOW_KEY_US = 10000, // a line most of whose keys came further apart than this was typed
    TYPED_US = 40000,    // a key with nothing after it for this long was typed
    PAUSE_US = 150000,   // a paste does not stop for this long
    PASTE_OVER_US = 500000,
};

enum { END_OF_PASTE = 0x04 };

// A guest may stop after reading only the start of a line: the y of yes.
typedef enum {
    REST_NONE,
    REST_POSSIBLE, // the next line may be the rest, or the guest only wanted one key
    REST_WAITING,  // the rest had already come
} RestOfLine;

typedef struct Prompt {
    uint16_t unechoed_lines;
    uint16_t pasted_length; // of the line, if a paste stopped in it
    uint8_t slow_keys;      // in this line
    uint8_t status;         // of the first command that failed
    uint8_t blank_lines;    // before a program's first line; they count, but start no program
    uint8_t rest;           // RestOfLine
    bool in_paste;          // the line began straight after the one before
    bool overlong;          // the start of this line has gone to the assembler already
    bool too_long;          // this command did not fit
    bool first_line_held;   // the last line was typed source that would have begun a new program
    bool asked_to_leave;    // by the last line, which was told of unsaved changes
    bool repeats, leaving;
} Prompt;

extern Prompt prompt;

// prompt.c

bool prompt_more_comes_within(uint32_t us);
void prompt_note_status(int status);
void prompt_show(void);

// intake.c

// Whether the line is a command, and not source.
bool intake_is_command(const char *line);

// Gives the start of an unfinished line to the assembler, and empties the line editor.
void intake_spill_line(void);

// At the end of a line: whether it is part of a paste, and more of that is coming.
bool intake_paste_goes_on(void);

// Takes the line in the line editor, which is no command.
void intake_line(void);

// Takes all up to Ctrl-D or the closing bracket as source. Returns 0 or an ExitStatus.
int intake_paste(bool bracketed);
