// A class: the submissions, and how each did on each case.
#pragma once

#include "tools/export/coverage.h"
#include "tools/grade/case.h"

// The reports' paths, as an array's initializer; NULL for one that is not wanted.
#define REPORTS_OF(settings)                                                                       \
    {                                                                                              \
        (settings)->json, (settings)->junit, (settings)->csv, (settings)->gradescope,              \
            (settings)->coverage                                                                   \
    }

typedef struct Result {
    // pass, wrong, assembly_error, fault, step_limit, time_limit, output_limit; or error, if rvbox
    // could not tell
    char verdict[16];
    Text details; // printable lines, the first of which sums up
    double instructions, cycles, elapsed_us;
} Result;

typedef struct Submission {
    char *name, *path;
    bool is_folder;
    bool is_link; // found in a class as a symbolic link, which is never followed
    // One student's whole folder, which may hold files that are no part of the program.
    bool may_have_strays;
    Strings left_out; // those of its files without which it does best
    Coverage coverage;
    Result *results; // one a case; NULL until it is graded
} Submission;

typedef struct Class {
    const Settings *settings;
    Suite suite;
    Submission *submissions;
    size_t count;
} Class;

// Reads the cases and finds the submissions, or exits after saying why not.
void class_load(Class *class, const Settings *settings);

// Adds the names of the files to assemble, relative to the submission's folder.
void submission_sources(const Submission *submission, const Case *test, Strings *names);

// Grades all, and prints each submission's marks in order. Returns 0 or an exit status.
int class_grade(Class *class);

bool result_is(const Result *result, const char *verdict);

typedef struct Score {
    size_t passed, errors;
    double points, max_points;
} Score;

Score submission_score(const Class *class, const Submission *submission);

void print_submission(Text *out, const Class *class, const Submission *submission);

// Where the marks are printed: standard output, unless a report goes there.
FILE *class_summary_stream(const Class *class);

// Writes the reports that the settings ask for. Returns 0 or STATUS_FAILED.
int class_save_reports(const Class *class);
