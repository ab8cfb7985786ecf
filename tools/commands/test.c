// rvbox test.
#include "kernel/lib/bytes.h"
#include "kernel/protocol.h"
#include "tools/grade/class.h"
#include "tools/session.h"
#include "tools/subcommands.h"
#include "tools/system.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Grading may take long, so a report that has nowhere to go is refused first.
static void check_writable(const char *report) {
    char *folder = folder_of(report);
    if (is_folder(report))
        die("cannot write %s: %s", report, strerror(EISDIR));
    if (access(report, W_OK) != 0 && (errno != ENOENT || access(folder, W_OK) != 0))
        die("cannot write %s: %s", report, strerror(errno));
    free(folder);
}

static void check_reports(const Class *class) {
    const char *reports[] = REPORTS_OF(class->settings);
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        session_protect_sources(reports[i], &class->settings->operands);
        session_protect_sources(reports[i], &class->suite.paths);
        if (reports[i] && !is_standard_output(reports[i]))
            check_writable(reports[i]);
    }
}

static int sum_up(const Class *class) {
    size_t perfect = 0, passed = 0, errors = 0;
    for (size_t i = 0; i < class->count; i++) {
        Score score = submission_score(class, &class->submissions[i]);
        perfect += score.passed == class->suite.count;
        passed += score.passed;
        errors += score.errors;
    }
    dprintf(class_summary_descriptor(class), "%zu of %zu programs passed, and %zu of %zu cases\n",
            perfect, class->count, passed, class->count * class->suite.count);
    if (errors)
        return complain("%zu cases could not be graded", errors);
    return perfect != class->count;
}

int subcommand_test(Settings *settings) {
    static Class class;
    if (!settings->operands.count)
        die("test needs a folder of cases; see `rvbox test --help`");
    class_load(&class, settings);
    check_reports(&class);
    int status = class_grade(&class);
    if (!status)
        status = class_save_reports(&class);
    return status ? status : sum_up(&class);
}
