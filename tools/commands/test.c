// rvbox test: loads a class, grades it, writes the reports and sums up.
#include "kernel/lib/bytes.h"
#include "kernel/protocol.h"
#include "tools/grade/class.h"
#include "tools/outputs.h"
#include "tools/subcommands.h"
#include "tools/system.h"

// Grading may take long, so a report that has nowhere to go is refused first.
static void declare_reports(const Class *class) {
    for (size_t i = 0; i < class->suite.paths.count; i++)
        input_note(class->suite.paths.items[i], INPUT_FIXED);
    for (size_t i = 0; i < class->count; i++)
        input_note(class->submissions[i].path, INPUT_FIXED);
    const char *reports[] = REPORTS_OF(class->settings);
    for (size_t i = 0; i < COUNT_OF(reports); i++)
        output_declare(reports[i]);
}

static int sum_up(const Class *class) {
    size_t perfect = 0, passed = 0, errors = 0;
    for (size_t i = 0; i < class->count; i++) {
        Score score = submission_score(class, &class->submissions[i]);
        perfect += score.passed == class->suite.count;
        passed += score.passed;
        errors += score.errors;
    }
    fprintf(class_summary_stream(class), "%zu of %zu programs passed, and %zu of %zu cases\n",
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
    declare_reports(&class);
    int status = class_grade(&class);
    if (!status)
        status = class_save_reports(&class);
    return status ? status : sum_up(&class);
}
