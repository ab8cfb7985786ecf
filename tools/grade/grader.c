// Assembles a submission when a case needs it, runs the case, and restarts a board that is lost.
#include "tools/grade/grader.h"

#include "kernel/lib/bytes.h"
#include "tools/grade/trial.h"
#include "tools/remote.h"
#include "tools/system.h"

#include <stdlib.h>
#include <string.h>

enum { ATTEMPTS = 3, GRACE_MS = 120000 }; // past a case's time limit, before a board is given up

// Whatever --allow opens, the cases, the reports and all submissions stay out of reach.
static void set_fixed_rules(Grader *grader) {
    FileServer *files = &grader->link.files;
    const Class *class = grader->class;
    const Settings *settings = class->settings;
    for (size_t i = 0; i < settings->allowed.count; i++)
        rules_add(&files->rules, settings->allowed.items[i], ACCESS_READ);
    rules_add(&files->rules, class->suite.folder, ACCESS_NONE);
    for (size_t i = 0; i < class->suite.paths.count; i++)
        rules_add(&files->rules, class->suite.paths.items[i], ACCESS_NONE);
    for (size_t i = 0; i < class->count; i++)
        if (!class->submissions[i].is_link)
            rules_add(&files->rules, class->submissions[i].path, ACCESS_NONE);
    const char *reports[] = REPORTS_OF(settings);
    for (size_t i = 0; i < COUNT_OF(reports); i++)
        rules_add(&files->rules, reports[i], ACCESS_NONE);
    rules_add(&files->rules, "/proc", ACCESS_NONE); // our own memory holds the expected results
    files->uses_scratch = true;
    grader->fixed_rules = files->rules.count;
}

static bool reconnect(Grader *grader) {
    Link *link = &grader->link;
    link_close(link);
    grader->assembled_for = NULL;
    if (!wire_open(&link->wire, &grader->class->settings->target))
        return false;
    if (!link_attach(link))
        complain("%s", link->error);
    return !link->error;
}

// A mistake in a case's options is the teacher's, and must not count against a submission.
static bool try_options(Grader *grader) {
    const Suite *suite = &grader->class->suite;
    for (const Case *test = suite->cases; test < suite->cases + suite->count; test++) {
        if (test != suite->cases && strings_equal(&test->settings.setup, &test[-1].settings.setup))
            continue;
        if (remote_send(&grader->link, &test->settings.setup) && !grader->link.error) {
            fputs(text_string(&grader->messages), stderr);
            complain("the board refuses an option of the case %s", test->name);
            return false;
        }
    }
    return true;
}

// The board reads a script only for a guest, so this gives it the smallest program there is.
static bool try_script(Grader *grader, const Case *test) {
    Link *link = &grader->link;
    memory_folder_put(&link->files.sources, "nop.s", &(Text){"nop\n", 4, 0});
    bool loaded = link_attach(link) && remote_send(link, &test->settings.setup) == 0 &&
                  link_command(link, "source nop.s") == 0 && link_command(link, "peek 0 0") == 0;
    text_clear(&grader->messages);
    if (!loaded || trial_send_script(link, test) || link->error)
        return true;
    fputs(text_string(&grader->messages), stderr);
    complain("the board refuses %s, the input script of the case %s", test->pin_script.name,
             test->name);
    return false;
}

static bool try_scripts(Grader *grader) {
    const Suite *suite = &grader->class->suite;
    for (const Case *test = suite->cases; test < suite->cases + suite->count; test++)
        if (test->pin_script.name && !try_script(grader, test))
            return false;
    return true;
}

bool grader_open(Grader *grader, const Class *class) {
    grader->class = class;
    grader->link.streams.messages.text = &grader->messages;
    set_fixed_rules(grader);
    return reconnect(grader) && try_options(grader) && try_scripts(grader);
}

static void fill_scratch(FileServer *files, const Case *test) {
    files_empty_scratch(files);
    for (size_t i = 0; i < test->file_count; i++)
        memory_folder_put(&files->scratch, test->files[i].name, &test->files[i].bytes);
}

static bool same_contents(const Content *a, size_t a_count, const Content *b, size_t b_count) {
    for (size_t i = 0; i < a_count && i < b_count; i++)
        if (strcmp(a[i].name, b[i].name) != 0 || a[i].bytes.size != b[i].bytes.size ||
            memcmp(text_string(&a[i].bytes), text_string(&b[i].bytes), a[i].bytes.size) != 0)
            return false;
    return a_count == b_count;
}

static bool shares_assembly(const Case *a, const Case *b) {
    return a && strings_equal(&a->settings.setup, &b->settings.setup) &&
           strings_equal(&a->settings.chosen_sources, &b->settings.chosen_sources) &&
           same_contents(a->drivers, a->driver_count, b->drivers, b->driver_count) &&
           same_contents(a->files, a->file_count, b->files, b->file_count);
}

// The case's own files can be included by name, and its drivers are assembled first.
static void offer_sources(Grader *grader, const Submission *submission, const Case *test,
                          Strings *names) {
    FileServer *files = &grader->link.files;
    files_withdraw(files, grader->fixed_rules);
    rules_add(&files->rules, submission->path, ACCESS_SOURCE);
    for (size_t i = 0; i < test->file_count; i++)
        memory_folder_put(&files->sources, test->files[i].name, &test->files[i].bytes);
    for (size_t i = 0; i < test->driver_count; i++) {
        memory_folder_put(&files->sources, test->drivers[i].name, &test->drivers[i].bytes);
        strings_add(names, "%s", test->drivers[i].name);
    }
    submission_sources(submission, test, names);
}

// A new HELLO makes the board forget all that the last submission did.
static void assemble(Grader *grader, const Submission *submission, const Case *test) {
    Link *link = &grader->link;
    Strings names = {0};
    char *folder = submission->is_folder ? NULL : folder_of(submission->path);
    link->files.source_folder = folder ? folder : submission->path;
    offer_sources(grader, submission, test, &names);
    text_clear(&grader->messages);
    text_clear(&grader->refusal.details);
    *grader->refusal.verdict = '\0';
    if (names.count == test->driver_count)
        result_note(
            &grader->refusal, "assembly_error",
            "the folder itself has no .s or .asm file; --source can name one in a subfolder");
    else if (!link_attach(link) ||
             remote_load(link, &(Settings){.setup = test->settings.setup}, &names))
        result_quote(&grader->refusal, "assembly_error", &grader->messages);
    grader->assembled_for = test;
    grader->limits_of = NULL;
    link->files.source_folder = NULL;
    free(folder);
    strings_free(&names);
}

static bool start_case(Grader *grader, const Case *test) {
    Link *link = &grader->link;
    const Case *last = grader->limits_of;
    grader->limits_of = test;
    return (!last || link_command(link, "reset") == 0) &&
           (!last || !last->settings.arguments.count || link_command(link, "args") == 0) &&
           ((last && strings_equal(&last->limits, &test->limits)) ||
            remote_send(link, &test->limits) == 0) &&
           remote_send_each(link, "args", &test->settings.arguments) == 0;
}

static void add_coverage(Grader *grader, Submission *submission) {
    char *folder = submission->is_folder ? NULL : folder_of(submission->path);
    coverage_fetch(&grader->link, folder ? folder : submission->path, &submission->coverage);
    coverage_merge(&submission->coverage);
    free(folder);
}

static void attempt(Grader *grader, Submission *submission, const Case *test, Result *result) {
    int64_t limit_ms = case_time_limit_ms(test);
    grader->link.deadline = limit_ms ? wire_clock_ms(&grader->link.wire) + limit_ms + GRACE_MS : 0;
    if (!shares_assembly(grader->assembled_for, test))
        assemble(grader, submission, test);
    text_clear(&grader->messages);
    if (*grader->refusal.verdict) {
        memcpy(result->verdict, grader->refusal.verdict, sizeof result->verdict);
        text_print(&result->details, "%s", text_string(&grader->refusal.details));
    } else if (start_case(grader, test)) {
        fill_scratch(&grader->link.files, test);
        trial_run(&grader->link, test, result);
        if (grader->class->settings->coverage)
            add_coverage(grader, submission);
    } else {
        result_quote(result, "error", &grader->messages);
    }
    grader->link.deadline = 0;
}

// A result that came over a broken link is thrown away. False if the board cannot be regained.
static bool grade_case(Grader *grader, Submission *submission, const Case *test, Result *result) {
    for (int attempts = 1;; attempts++) {
        attempt(grader, submission, test, result);
        const char *error = grader->link.error;
        if (!error)
            return true;
        text_free(&result->details);
        *result = (Result){0};
        if (!reconnect(grader))
            return false;
        if (attempts == ATTEMPTS) {
            result_note(result, "error", "%s", error);
            return true;
        }
    }
}

// A count of instructions could carry a hidden input out, so the figures go with the details.
static void hide_details(Result *result) {
    text_clear(&result->details);
    result->instructions = result->cycles = result->elapsed_us = 0;
}

static bool grade_cases(Grader *grader, Submission *submission) {
    const Suite *suite = &grader->class->suite;
    submission->results = allocated(calloc(suite->count, sizeof *submission->results));
    grader->assembled_for = NULL;
    for (size_t i = 0; i < suite->count; i++) {
        Result *result = &submission->results[i];
        if (submission->is_link)
            result_note(result, "assembly_error", "a submission may not be a symbolic link");
        else if (!grade_case(grader, submission, &suite->cases[i], result))
            return false;
        if (suite->cases[i].hidden && !grader->class->settings->show_hidden)
            hide_details(result);
    }
    return true;
}

static void forget_results(const Class *class, Submission *submission) {
    for (size_t i = 0; i < class->suite.count; i++)
        text_free(&submission->results[i].details);
    free(submission->results);
    coverage_free(&submission->coverage);
    strings_free(&submission->left_out);
}

// Grades the submission without some of its files, and keeps that result if more cases pass.
static bool try_without(Grader *grader, Submission *best, const Strings *names, size_t index,
                        bool only_that_one) {
    Submission other = {best->name, best->path, .is_folder = true};
    for (size_t i = 0; i < names->count; i++)
        if ((i == index) == only_that_one)
            strings_add(&other.left_out, "%s", names->items[i]);
    bool healthy = grade_cases(grader, &other);
    bool better = healthy && submission_score(grader->class, &other).passed >
                                 submission_score(grader->class, best).passed;
    forget_results(grader->class, better ? best : &other);
    if (better)
        *best = other;
    return healthy;
}

// A stray scratch.s must not cost marks. Nothing says which files are the program, so it is tried
// without each file, and as each file alone.
static bool try_without_strays(Grader *grader, Submission *submission) {
    const Class *class = grader->class;
    Strings names = {0};
    if (!class->suite.cases[0].settings.chosen_sources.count)
        submission_sources(submission, &class->suite.cases[0], &names);
    bool healthy = true, worth_trying = names.count > 1 && names.count <= LIMIT_TEST_STRAY_FILES;
    for (size_t i = 0; worth_trying && healthy && i < names.count; i++) {
        if (submission_score(class, submission).passed == class->suite.count)
            break;
        healthy = try_without(grader, submission, &names, i, true) &&
                  (names.count == 2 || try_without(grader, submission, &names, i, false));
    }
    strings_free(&names);
    return healthy;
}

bool grader_grade(Grader *grader, Submission *submission) {
    return grade_cases(grader, submission) &&
           (!submission->may_have_strays || try_without_strays(grader, submission));
}

void grader_close(Grader *grader) {
    link_close(&grader->link);
    files_free(&grader->link.files);
    text_free(&grader->messages);
    text_free(&grader->refusal.details);
}
