// Finds the cases in a folder, and reads them.
#include "tools/grade/case.h"

#include "kernel/lib/bytes.h"
#include "kernel/limits.h"
#include "tools/system.h"

#include <errno.h>
#include <fcntl.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool has_file(const Suite *suite, const char *name) {
    char *path = string_of("%s/%s", suite->folder, name);
    bool exists = faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
    free(path);
    return exists;
}

void case_strip_byte_order_mark(const Suite *suite, Content *content) {
    Text *text = &content->bytes;
    if (!strncmp(text_string(text), "\xff\xfe", 2) || !strncmp(text_string(text), "\xfe\xff", 2))
        die("%s/%s is UTF-16; save it as UTF-8", suite->folder, content->name);
    if (!strncmp(text_string(text), "\xef\xbb\xbf", 3)) {
        text->size -= 3;
        memmove(text->bytes, text->bytes + 3, text->size + 1);
    }
}

static bool read_if_there(Suite *suite, const char *name, const char *suffix, Content *content) {
    char *file = string_of("%s%s", name, suffix);
    bool exists = has_file(suite, file);
    const char *error = exists ? case_read_file(suite, file, content) : NULL;
    if (error)
        die("cannot read %s/%s: %s", suite->folder, file, error);
    free(file);
    return exists;
}

// The case keeps pointers into the file's text.
static void apply_file(Suite *suite, Case *test, const char *name, const char *suffix) {
    Content file;
    if (!read_if_there(suite, name, suffix, &file))
        return;
    case_strip_byte_order_mark(suite, &file);
    char *rest = file.bytes.bytes;
    Strings given = {0};
    for (unsigned number = 1; rest; number++) {
        const char *error = case_apply_line(suite, test, next_line(&rest), &given);
        if (error)
            die("%s/%s:%u: %s", suite->folder, file.name, number, error);
    }
    strings_free(&given);
}

static void set_option(Case *test, const char *name, const char *value) {
    option_apply(option_find(name, FOR_CASE), value, &test->settings);
}

// Of several commands for one limit, only the last is kept.
static void separate_limits(Case *test) {
    static const char *const prefixes[] = {"option max-steps ", "option timeout ",
                                           "option max-output "};
    size_t expected = test->output.bytes.size + test->errors.bytes.size;
    size_t excess = test->output.name ? LIMIT_TEST_EXCESS_OUTPUT : LIMIT_TEST_UNCHECKED_OUTPUT;
    char *usual_output = string_of("%s%zu", prefixes[2], 2 * expected + excess);
    const char *last[COUNT_OF(prefixes)] = {[2] = usual_output};
    Strings all = test->settings.setup;
    test->settings.setup = (Strings){0};
    for (size_t i = 0; i < all.count; i++) {
        size_t limit = 0;
        while (limit < COUNT_OF(prefixes) && !string_starts_with(all.items[i], prefixes[limit]))
            limit++;
        if (limit < COUNT_OF(prefixes))
            last[limit] = all.items[i];
        else
            strings_add(&test->settings.setup, "%s", all.items[i]);
    }
    for (size_t limit = 0; limit < COUNT_OF(prefixes); limit++)
        strings_add(&test->limits, "%s", last[limit]);
    strings_free(&all);
    free(usual_output);
}

static void apply_command_line(Case *test, const Settings *settings) {
    strings_extend(&test->settings.setup, &settings->setup);
    if (settings->timeout)
        test->settings.timeout = settings->timeout;
    if (settings->chosen_sources.count) {
        strings_free(&test->settings.chosen_sources);
        strings_extend(&test->settings.chosen_sources, &settings->chosen_sources);
    }
}

static void finish_case(const Suite *suite, Case *test) {
    if (!test->expects_something)
        die("the case %s expects nothing; add %s/%s.out, or a line such as `exit: 0` in %s.case",
            test->name, suite->folder, test->name, test->name);
    if (test->max_cycles && !strings_have_prefix(&test->settings.setup, "timing "))
        die("the case %s has max-cycles, and so needs a line such as `timing: five-stage`",
            test->name);
    if (test->comparison != COMPARE_EXACT) {
        case_strip_byte_order_mark(suite, &test->input);
        case_strip_byte_order_mark(suite, &test->output);
        case_strip_byte_order_mark(suite, &test->errors);
        for (size_t i = 0; i < test->written_count; i++)
            case_strip_byte_order_mark(suite, &test->written[i]);
    }
    if (test->picture.pixels)
        strings_add(&test->settings.setup, "bitmap on");
    if (test->driver_count)
        strings_add(&test->settings.setup, "option drivers %zu", test->driver_count);
    separate_limits(test);
}

static void refuse_second_text(const Suite *suite, const Case *test, const char *suffix,
                               const char *key, const Content *content) {
    char *file = string_of("%s%s", test->name, suffix);
    if (has_file(suite, file) && strcmp(content->name, file) != 0)
        die("%s/%s would be ignored, because %s.case has %s too; keep one of them", suite->folder,
            file, test->name, key);
    free(file);
}

// Each step overrides those before it.
static void load_case(Suite *suite, Case *test, const char *name, const Settings *settings) {
    *test = (Case){.name = string_of("%s", name), .points = 1, .status = "exit"};
    bool fast = !settings->target.port && option_choice("virt|native", settings->target.board) >= 0;
    strings_add(&test->settings.setup, "option quiet on");
    if (!settings->target.port)
        strings_add(&test->settings.setup, "option timeout-counts waiting");
    set_option(test, "clock", "steps");
    set_option(test, "max-steps", LIMIT_TEST_STEPS);
    set_option(test, "timeout", fast ? LIMIT_TEST_SECONDS : LIMIT_TEST_SECONDS_ON_BOARD);
    apply_file(suite, test, "defaults", "");
    apply_command_line(test, settings);
    read_if_there(suite, name, ".in", &test->input);
    test->expects_something |= read_if_there(suite, name, ".out", &test->output);
    apply_file(suite, test, name, ".case");
    refuse_second_text(suite, test, ".in", "stdin", &test->input);
    refuse_second_text(suite, test, ".out", "stdout", &test->output);
    finish_case(suite, test);
}

// A case saved as x.case.txt or X.OUT would go unnoticed, and change every mark.
static void refuse_near_misses(const Suite *suite, const Strings *paths) {
    regex_t pattern;
    regcomp(&pattern, "^(defaults?|.*[.](in|out|case))([.]txt)?$", REG_EXTENDED | REG_ICASE);
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        if (!suite_has_read(suite, path) && !is_folder(path) &&
            regexec(&pattern, name_of(path), 0, NULL, 0) == 0)
            die("%s would be ignored; rename it to NAME.in, NAME.out, NAME.case or defaults", path);
    }
    regfree(&pattern);
}

bool suite_has_read(const Suite *suite, const char *path) {
    for (size_t i = 0; i < suite->paths.count; i++)
        if (!strcmp(name_of(suite->paths.items[i]), name_of(path)) &&
            is_same_file(suite->paths.items[i], path))
            return true;
    return false;
}

static void list_cases(const Strings *paths, Strings *names) {
    for (size_t i = 0; i < paths->count; i++) {
        char *name = string_of("%s", name_of(paths->items[i])), *dot = strrchr(name, '.');
        if (dot && (!strcmp(dot, ".in") || !strcmp(dot, ".out") || !strcmp(dot, ".case"))) {
            *dot = '\0';
            if (!strings_contain(names, name))
                strings_add(names, "%s", name);
        }
        free(name);
    }
}

void suite_load(Suite *suite, const char *folder, const Settings *settings) {
    *suite = (Suite){.folder = folder};
    Strings paths = {0}, names = {0};
    if (!list_folder(folder, &paths))
        die("cannot read the folder of cases %s: %s", folder, strerror(errno));
    list_cases(&paths, &names);
    if (!names.count)
        die("%s holds no case: no NAME.out or NAME.case; see `rvbox test --help`", folder);
    for (size_t i = 0; i < names.count; i++)
        load_case(suite, ARRAY_ADD(suite->cases, suite->count), names.items[i], settings);
    refuse_near_misses(suite, &paths);
    strings_free(&paths);
    strings_free(&names);
}
