// rvbox test.
#include "kernel/bytes.h"
#include "kernel/protocol.h"
#include "tools/grade/class.h"
#include "tools/session.h"
#include "tools/subcommands.h"
#include "tools/system.h"

static void protect_inputs(const Class *class) {
    const char *reports[] = {class->settings->json, class->settings->junit, class->settings->csv};
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        session_protect_sources(reports[i], &class->settings->operands);
        session_protect_sources(reports[i], &class->suite.paths);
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
    protect_inputs(&class);
    int status = class_grade(&class);
    if (!status)
        status = class_save_reports(&class);
    return status ? status : sum_up(&class);
}
