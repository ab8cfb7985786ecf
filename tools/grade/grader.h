// One board, grading one submission after another.
#pragma once

#include "tools/grade/class.h"
#include "tools/link/link.h"

typedef struct Grader {
    const Class *class;
    Link link;
    char *scratch;      // the only folder that a guest may write to
    size_t fixed_rules; // those that hold for every submission
    Text messages;
    const Case *assembled_for, *limits_of; // what the board has been told, or NULL
    Result refusal;                        // why the submission did not assemble, if it did not
} Grader;

// Starts the board and tries every case's options. False after saying why. `scratch_root` is an
// empty folder that all graders share.
bool grader_open(Grader *grader, const Class *class, const char *scratch_root);

// One new result a case. NULL, after saying why, if the board is lost for good.
Result *grader_grade(Grader *grader, const Submission *submission);

void grader_close(Grader *grader);
