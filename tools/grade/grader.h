// One board, grading one submission after another.
#pragma once

#include "tools/grade/class.h"
#include "tools/link/link.h"

typedef struct Grader {
    const Class *class;
    Link link;
    size_t fixed_rules; // those that hold for every submission
    Text messages;
    const Case *assembled_for, *limits_of; // what the board has been told, or NULL
    Result refusal;                        // why the submission did not assemble, if it did not
} Grader;

// Starts the board and tries every case's options. False after saying why.
bool grader_open(Grader *grader, const Class *class);

// Fills in the results. False, after saying why, if the board is lost for good.
bool grader_grade(Grader *grader, Submission *submission);

void grader_close(Grader *grader);
