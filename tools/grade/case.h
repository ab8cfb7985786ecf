// Test cases, read from a folder; docs/reference/grading.md describes the files.
#pragma once

#include "tools/export/bitmap.h"
#include "tools/export/pin_log.h"
#include "tools/grade/diff.h"
#include "tools/grade/value.h"
#include "tools/options.h"

// A register, or the address of memory, with its value.
typedef struct Place {
    char *name;
    bool in_memory;
    Value value;
} Place;

typedef struct Content {
    char *name; // NULL if the case does not give it
    Text bytes;
} Content;

enum { CALL_MAX_ARGUMENTS = 16, ANY_EXIT_CODE = -1 };

typedef struct Case {
    char *name;
    Settings settings; // its setup commands, arguments and choice of sources
    Strings limits;    // commands that may change without a new assembly
    double points;
    bool hidden; // only its verdict is shown

    Content input, pin_script;
    Content *drivers, *files;
    Place *presets;
    char *function; // to call in place of running the program, or NULL
    Value call_arguments[CALL_MAX_ARGUMENTS];
    size_t driver_count, file_count, preset_count, call_argument_count;

    const char *status; // as the JSON report of a run names it
    int exit_code;
    Comparison comparison;
    bool any_convention;
    uint64_t max_cycles;
    Content output, errors;
    Picture picture; // expected, if it has pixels
    bool checks_pins;
    PinLog pins;
    uint64_t pin_tolerance_us;
    Content *written;
    Place *results;
    size_t written_count, result_count;
    bool expects_something;
} Case;

typedef struct Suite {
    const char *folder;
    Case *cases;
    size_t count;
    Strings paths; // of every file that the cases were read from
} Suite;

// Exits after saying what is wrong, if anything is.
void suite_load(Suite *suite, const char *folder, const Settings *settings);

bool suite_has_read(const Suite *suite, const char *path);

// 0 if there is none.
int64_t case_time_limit_ms(const Case *test);

// For suite_load. Each returns NULL, or what is wrong. `given` collects what one file has said, so
// that it cannot say two things about one subject.
const char *case_apply_line(Suite *suite, Case *test, char *line, Strings *given);
const char *case_read_file(Suite *suite, const char *name, Content *content);

// Exits if the text is UTF-16.
void case_strip_byte_order_mark(const Suite *suite, Content *content);
