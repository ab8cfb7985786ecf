// What changes the text before it is assembled: macros, repeats, .eqv and conditional assembly.
// Functions named *_directive are rows of a dialect's table of directives.
#pragma once

#include "apps/asm/read/input.h"

// All but `serial` belongs to one named file and those that it includes.
typedef struct Macros {
    Buffer definitions; // macros and repeats; see definition.h
    Buffer texts;       // of .eqv and #define, which may come while a macro's body is being read
    uint32_t recording; // the offset of the definition whose body is being read
    uint32_t nesting;   // 0 unless one is being read; 1 more for each block open within it
    uint32_t uses;      // that the current line of the file has led to
    uint32_t serial;    // counts every use
    bool alternate;     // after .altmacro
    bool has_texts, has_macros; // without any, lines need no search for them
} Macros;

// Counters do the work of a stack: inside an arm that is skipped, only the depth matters.
typedef struct Conditions {
    uint32_t open;    // .ifs whose current arm is being assembled
    uint32_t skipped; // .ifs inside those, from the first whose arm is being skipped
    SourceLine at;    // of the outermost
    bool arm_taken;   // the first skipped one has had its true arm, so `.else` changes nothing
} Conditions;

// condition.c
typedef enum { IF_TRUE, IF_BELOW, IF_ABOVE, IF_DEFINED, IF_BLANK, IF_SAME } IfTest;
enum { IF_NOT = 8 }; // added to a test
void condition_open(Assembler *as, bool holds);
bool if_directive(Assembler *as, int test);
bool else_directive(Assembler *as, int has_condition);
bool endif_directive(Assembler *as, int unused);

// macro.c
#define NO_DEFINITION UINT32_MAX // the value of a macro that was purged
typedef enum { REPEAT_COUNT, REPEAT_LIST, REPEAT_CHARACTERS } RepeatKind;
bool macro_directive(Assembler *as, int unused);
bool repeat_directive(Assembler *as, int kind);
bool stray_end_directive(Assembler *as, int unused);
bool altmacro_directive(Assembler *as, int on);
bool purge_directive(Assembler *as, int unused);
void record_statement(Assembler *as); // adds it to the body being read, or ends that
void record_line_end(Assembler *as);
void report_unended_block(Assembler *as);

// invoke.c
bool macro_accepts(Assembler *as, const Symbol *macro); // the arguments that follow
bool macro_invoke(Assembler *as, const Symbol *macro, Span name);
bool exit_macro_directive(Assembler *as, int unused);

// expand.c
bool expand_line(Assembler *as); // fills the line; false when the frame has no more
const Symbol *frame_macro(const Assembler *as, const InputFrame *frame);

// eqv.c
bool eqv_directive(Assembler *as, int unused);
bool define_text(Assembler *as, Span name, Span text, bool replaces);
bool substitute_texts(Assembler *as);     // in the line
bool ends_among_arguments(Assembler *as); // the line does, of a #define with parameters
bool substitute_in(Assembler *as, char *text, char *limit,
                   unsigned depth); // `limit` may get the NUL

// define.c. Writes at `out` what the use that starts with `name` stands for, and returns the end of
// that use, or NULL. It may write as far as the name.
#define HAS_DEFINE_PARAMETERS (!BOARD_FAVOURS_SIZE)
enum { LIMIT_DEFINE_DEPTH = 16 };
enum { TEXT_WITH_PARAMETERS = 1 };     // the flavour of its Symbol
bool is_closed_list(const char *open); // whether this "(" has its ")"
const char *define_expand(Assembler *as, Span name, const char *text, char *out, unsigned depth);

// preprocess.c
void preprocess_begin(Assembler *as, const char *file_name);
void preprocess_join(Assembler *as);   // keeps the line open after a \ or among arguments
void preprocess_note(Assembler *as);   // leaves in the line what is still to be assembled
void preprocess_advise(Assembler *as); // about a line that has failed
bool was_defined_in_comment(Assembler *as, Span name);
