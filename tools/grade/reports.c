// The marks as text, JUnit XML, JSON, CSV and Gradescope's results. Names and output stay text in
// each.
#include "kernel/lib/bytes.h"
#include "kernel/protocol.h"
#include "tools/grade/class.h"
#include "tools/link/report.h"
#include "tools/outputs.h"
#include "tools/system.h"

#include <stdlib.h>
#include <string.h>

FILE *class_summary_stream(const Class *class) {
    const char *paths[] = REPORTS_OF(class->settings);
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (paths[i] && is_standard_output(paths[i]))
            return stderr;
    return stdout;
}

static void add_name(Text *out, const char *name) {
    text_add_visible(out, name, strlen(name));
}

static void add_left_out(Text *out, const Submission *submission) {
    for (size_t i = 0; i < submission->left_out.count; i++) {
        text_print(out, i ? ", " : " without ");
        add_name(out, submission->left_out.items[i]);
    }
}

// No line starts with a submission's own text, which a CI service might take for a command.
static void print_result(Text *out, const Case *test, const Result *result, const Result *last) {
    const char *line = text_string(&result->details);
    bool repeats = last && *line && !strcmp(line, text_string(&last->details));
    text_print(out, "  case ");
    add_name(out, test->name);
    text_print(out, ": %s%s\n", result->verdict, repeats ? ", as above" : "");
    for (const char *end; !repeats && (end = strchr(line, '\n')); line = end + 1)
        text_print(out, "    | %.*s\n", (int)(end - line), line);
}

void print_submission(Text *out, const Class *class, const Submission *submission) {
    Score score = submission_score(class, submission);
    text_print(out, "%s %zu/%zu  ", score.passed == class->suite.count ? "PASS" : "FAIL",
               score.passed, class->suite.count);
    add_name(out, submission->name);
    add_left_out(out, submission);
    text_print(out, "\n");
    const Result *last = NULL;
    for (size_t i = 0; i < class->suite.count && !class->settings->quiet; i++) {
        if (result_is(&submission->results[i], "pass"))
            continue;
        print_result(out, &class->suite.cases[i], &submission->results[i], last);
        last = &submission->results[i];
    }
}

// The text must be printable lines.
static void add_xml(Text *out, const char *text, size_t size) {
    for (size_t i = 0; i < size; i++) {
        if (strchr("<>&\"", text[i]))
            text_print(out, "&#%d;", text[i]);
        else
            text_add(out, &text[i], 1);
    }
}

static void add_attribute(Text *out, const char *name, const char *value) {
    Text visible = {0};
    text_add_visible(&visible, value, strlen(value));
    text_print(out, " %s=\"", name);
    add_xml(out, visible.bytes, visible.size);
    text_print(out, "\"");
    text_free(&visible);
}

static void add_junit_case(Text *out, const char *suite, const char *name, const Result *result) {
    text_print(out, "    <testcase");
    add_attribute(out, "classname", suite);
    add_attribute(out, "name", name);
    text_print(out, " time=\"%.6f\"", result->elapsed_us / 1e6);
    if (result_is(result, "pass")) {
        text_print(out, "/>\n");
        return;
    }
    const char *element = result_is(result, "error") ? "error" : "failure";
    const char *details = text_string(&result->details);
    text_print(out, ">\n      <%s", element);
    add_attribute(out, "type", result->verdict);
    text_print(out, " message=\"");
    add_xml(out, details, strcspn(details, "\n"));
    text_print(out, "\">");
    add_xml(out, details, result->details.size);
    text_print(out, "</%s>\n    </testcase>\n", element);
}

static void make_junit(Text *out, const Class *class) {
    size_t cases = class->suite.count;
    text_print(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"rvbox\">\n");
    for (const Submission *each = class->submissions; each < class->submissions + class->count;
         each++) {
        Score score = submission_score(class, each);
        text_print(out, "  <testsuite");
        add_attribute(out, "name", each->name);
        text_print(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n", cases,
                   cases - score.passed - score.errors, score.errors);
        for (size_t i = 0; i < cases; i++)
            add_junit_case(out, each->name, class->suite.cases[i].name, &each->results[i]);
        text_print(out, "  </testsuite>\n");
    }
    text_print(out, "</testsuites>\n");
}

// A spreadsheet takes a cell that starts with one of these for a formula, even in quotes.
static void add_cell(Text *out, const char *text) {
    Text visible = {0};
    text_add_visible(&visible, text, strlen(text));
    char first = text[strspn(text, " ")];
    text_print(out, "\"%s", first && strchr("=+-@", first) ? "'" : "");
    for (size_t i = 0; i < visible.size; i++)
        text_add(out, visible.bytes[i] == '"' ? "\"\"" : &visible.bytes[i],
                 1 + (visible.bytes[i] == '"'));
    text_print(out, "\"");
    text_free(&visible);
}

static void make_csv(Text *out, const Class *class) {
    text_print(out, "submission,passed,cases,points,max_points");
    for (size_t i = 0; i < class->suite.count; i++) {
        text_print(out, ",");
        add_cell(out, class->suite.cases[i].name);
    }
    for (size_t row = 0; row < class->count; row++) {
        const Submission *submission = &class->submissions[row];
        Score score = submission_score(class, submission);
        text_print(out, "\r\n");
        add_cell(out, submission->name);
        text_print(out, ",%zu,%zu,%.10g,%.10g", score.passed, class->suite.count, score.points,
                   score.max_points);
        for (size_t i = 0; i < class->suite.count; i++)
            text_print(out, ",%s", submission->results[i].verdict);
    }
    text_print(out, "\r\n");
}

static cJSON *json_result(const Case *test, const Result *result) {
    cJSON *object = allocated(cJSON_CreateObject());
    json_set(object, "name", json_text(test->name));
    json_set(object, "verdict", json_text(result->verdict));
    cJSON_AddNumberToObject(object, "points", result_is(result, "pass") ? test->points : 0);
    cJSON_AddNumberToObject(object, "instructions", result->instructions);
    if (result->cycles)
        cJSON_AddNumberToObject(object, "cycles", result->cycles);
    cJSON_AddNumberToObject(object, "elapsed_us", result->elapsed_us);
    json_set(object, "details", json_text(text_string(&result->details)));
    return object;
}

static cJSON *json_submission(const Class *class, const Submission *submission) {
    Score score = submission_score(class, submission);
    cJSON *object = allocated(cJSON_CreateObject());
    json_set(object, "name", json_text(submission->name));
    cJSON_AddNumberToObject(object, "passed", (double)score.passed);
    cJSON_AddNumberToObject(object, "points", score.points);
    cJSON_AddNumberToObject(object, "max_points", score.max_points);
    cJSON *cases = cJSON_AddArrayToObject(object, "cases");
    for (size_t i = 0; i < class->suite.count; i++)
        cJSON_AddItemToArray(cases, json_result(&class->suite.cases[i], &submission->results[i]));
    return object;
}

static void make_json(Text *out, const Class *class) {
    cJSON *report = allocated(cJSON_CreateObject());
    cJSON *submissions = cJSON_AddArrayToObject(report, "submissions");
    for (size_t i = 0; i < class->count; i++)
        cJSON_AddItemToArray(submissions, json_submission(class, &class->submissions[i]));
    json_print(out, report);
    cJSON_Delete(report);
}

// Gradescope shows "text" as it is, and would render the other formats as HTML.
static cJSON *gradescope_test(const Case *test, const Result *result) {
    bool passed = result_is(result, "pass");
    char *output = string_of("%s\n%s", result->verdict, text_string(&result->details));
    cJSON *object = allocated(cJSON_CreateObject());
    json_set(object, "name", json_text(test->name));
    json_set(object, "name_format", json_text("text"));
    cJSON_AddNumberToObject(object, "score", passed ? test->points : 0);
    cJSON_AddNumberToObject(object, "max_score", test->points);
    json_set(object, "status", json_text(passed ? "passed" : "failed"));
    json_set(object, "output", json_text(output));
    json_set(object, "output_format", json_text("text"));
    json_set(object, "visibility", json_text("visible"));
    free(output);
    return object;
}

static void make_gradescope(Text *out, const Class *class) {
    const Submission *submission = class->submissions;
    Score score = submission_score(class, submission);
    Text summary = {0};
    text_print(&summary, "%zu of %zu cases passed", score.passed, class->suite.count);
    add_left_out(&summary, submission);
    cJSON *report = allocated(cJSON_CreateObject());
    cJSON_AddNumberToObject(report, "score", score.points);
    json_set(report, "output", json_text(summary.bytes));
    json_set(report, "output_format", json_text("text"));
    cJSON *tests = cJSON_AddArrayToObject(report, "tests");
    for (size_t i = 0; i < class->suite.count; i++)
        cJSON_AddItemToArray(tests,
                             gradescope_test(&class->suite.cases[i], &submission->results[i]));
    json_print(out, report);
    cJSON_Delete(report);
    text_free(&summary);
}

static void make_lcov(Text *out, const Class *class) {
    for (size_t i = 0; i < class->count; i++)
        format_lcov(out, &class->submissions[i].coverage);
}

static int save(const char *path, void (*make)(Text *out, const Class *class), const Class *class) {
    if (!path)
        return 0;
    Text text = {0};
    make(&text, class);
    int status = output_save(path, &text);
    text_free(&text);
    return status;
}

int class_save_reports(const Class *class) {
    const Settings *settings = class->settings;
    return save(settings->junit, make_junit, class) | save(settings->json, make_json, class) |
           save(settings->csv, make_csv, class) |
           save(settings->gradescope, make_gradescope, class) |
           save(settings->coverage, make_lcov, class);
}
