// Finds a class's submissions and each one's source files, and adds up their marks.
#include "tools/grade/class.h"

#include "kernel/lib/bytes.h"
#include "tools/system.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_same_place(const char *path, const char *other) {
    char *a = realpath(path, NULL), *b = realpath(other, NULL);
    bool same = a && b && !strcmp(a, b);
    free(a);
    free(b);
    return same;
}

// Cases and submissions may share a folder.
static bool belongs_to_suite(const Suite *suite, const char *path) {
    return suite_has_read(suite, path) || is_same_place(path, suite->folder);
}

static bool holds(const char *folder, const char *name) {
    char *path = string_of("%s/%s", folder, name);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

// What unpacking a Mac's zip file leaves.
static bool is_mac_clutter(const char *path) {
    return !strcmp(name_of(path), "__MACOSX") || !strcmp(name_of(path), ".DS_Store");
}

static bool holds_a_named_source(const Suite *suite, const char *folder) {
    for (const Case *test = suite->cases; test < suite->cases + suite->count; test++)
        if (test->settings.chosen_sources.count &&
            holds(folder, test->settings.chosen_sources.items[0]))
            return true;
    return false;
}

// The one folder in `folder` if it has nothing else, or NULL. The caller frees it.
static char *only_subfolder(const char *folder) {
    Strings paths = {0};
    const char *only = NULL;
    size_t count = 0;
    list_folder(folder, &paths);
    for (size_t i = 0; i < paths.count; i++)
        if (!is_mac_clutter(paths.items[i])) {
            only = paths.items[i];
            count++;
        }
    struct stat status;
    bool found = count == 1 && lstat(only, &status) == 0 && S_ISDIR(status.st_mode);
    char *path = found ? string_of("%s", only) : NULL;
    strings_free(&paths);
    return path;
}

// A student who zips the folder, and not the files in it, hands in a folder within a folder.
static char *unwrapped(const Suite *suite, const char *folder) {
    char *path = string_of("%s", folder), *inner = NULL;
    while (!holds_a_named_source(suite, path) && (inner = only_subfolder(path)) &&
           !belongs_to_suite(suite, inner)) {
        free(path);
        path = inner;
        inner = NULL;
    }
    free(inner);
    return path;
}

static void add_submission(Class *class, const char *name, const char *path, bool is_link) {
    bool folder = !is_link && is_folder(path);
    *ARRAY_ADD(class->submissions, class->count) =
        (Submission){.name = string_of("%s", name),
                     .path = folder ? unwrapped(&class->suite, path) : string_of("%s", path),
                     .is_folder = folder,
                     .is_link = is_link};
}

// A student who handed in lab1.txt must not drop out of the marks unnoticed.
static void mention_skipped(const Settings *settings, const char *path) {
    const char *reports[] = REPORTS_OF(settings);
    for (size_t i = 0; i < COUNT_OF(reports); i++)
        if (reports[i] && is_same_file(reports[i], path))
            return;
    Text visible = {0};
    text_add_visible(&visible, path, strlen(path));
    complain("skipping %s, which is not a .s or .asm file", visible.bytes);
    text_free(&visible);
}

static bool has_source(const char *folder) {
    Strings inside = {0};
    bool found = false;
    list_folder(folder, &inside);
    for (size_t i = 0; i < inside.count; i++)
        found |= is_source_name(inside.items[i]);
    strings_free(&inside);
    return found;
}

// Such as .git and .gitignore. A hidden source, or a hidden folder of them, is a submission.
static bool is_hidden_clutter(const char *path) {
    return *name_of(path) == '.' && !is_source_name(path) && !has_source(path);
}

static void add_class_folder(Class *class, const char *folder, bool alone) {
    Strings paths = {0};
    if (!list_folder(folder, &paths))
        die("cannot read %s: %s", folder, strerror(errno));
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        struct stat status;
        bool is_link = lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
        if (is_hidden_clutter(path) || (!is_link && belongs_to_suite(&class->suite, path)))
            continue;
        if (!is_source_name(path) && !is_folder(path))
            mention_skipped(class->settings, path);
        else if (!is_mac_clutter(path))
            add_submission(class, alone ? name_of(path) : path, path, is_link);
    }
    strings_free(&paths);
}

// Whether the folder has the file that the cases name with `source`, and no folder in it has.
static bool holds_the_named_source(const Class *class, const char *folder) {
    const Strings *names = &class->suite.cases[0].settings.chosen_sources;
    Strings paths = {0};
    bool alone = names->count && holds(folder, names->items[0]) && list_folder(folder, &paths);
    for (size_t i = 0; alone && i < paths.count; i++)
        alone = !holds(paths.items[i], names->items[0]);
    strings_free(&paths);
    return alone;
}

// A Git repository with the cases in a folder, and sources of its own at the top.
static bool is_one_students_repository(const Class *class, const char *folder) {
    char *parent = string_of("%s/..", class->suite.folder);
    bool found = holds(folder, ".git") && is_same_place(parent, folder) && has_source(folder);
    free(parent);
    return found;
}

static void add_operand(Class *class, const char *path, bool alone) {
    const Settings *settings = class->settings;
    struct stat status;
    if (stat(path, &status))
        die("cannot read %s: %s", path, strerror(errno));
    bool uploaded = settings->gradescope && settings->operands.count > 1;
    if (S_ISDIR(status.st_mode) && !settings->project && !uploaded &&
        !holds_the_named_source(class, path) && !is_one_students_repository(class, path)) {
        add_class_folder(class, path, alone);
        return;
    }
    add_submission(class, path, path, false);
    class->submissions[class->count - 1].may_have_strays =
        S_ISDIR(status.st_mode) && (uploaded || holds(path, ".git"));
}

static const char *subfolder_or_self(const char *folder, const char *name) {
    char *path = string_of("%s%s%s", folder, string_ends_with(folder, "/") ? "" : "/", name);
    if (is_folder(path))
        return path;
    free(path);
    return folder;
}

void class_load(Class *class, const Settings *settings) {
    const Strings *operands = &settings->operands;
    *class = (Class){.settings = settings};
    suite_load(&class->suite, subfolder_or_self(operands->items[0], "cases"), settings);
    if (operands->count == 1)
        add_operand(class, subfolder_or_self(operands->items[0], "submissions"), true);
    for (size_t i = 1; i < operands->count; i++) {
        const char *path = operands->items[i], *cases = subfolder_or_self(path, "cases");
        if (cases != path && subfolder_or_self(path, "submissions") != path)
            die("%s is a whole assignment, not a class; grade one assignment at a time", path);
        add_operand(class, path, operands->count == 2);
    }
    if (!class->count)
        die("found no .s or .asm file to grade; name a program or a folder after the cases");
    if (settings->gradescope && class->count > 1)
        die("--gradescope reports on one submission, and here are %zu; name one after the cases",
            class->count);
}

static bool is_supplied(const Case *test, const char *name) {
    for (size_t i = 0; i < test->driver_count; i++)
        if (!strcmp(test->drivers[i].name, name))
            return true;
    for (size_t i = 0; i < test->file_count; i++)
        if (!strcmp(test->files[i].name, name))
            return true;
    return false;
}

static void add_includes(const char *path, Strings *included) {
    Text text = {0};
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISREG(status.st_mode))
        read_file(path, &text);
    for (char *rest = text.bytes, *line; (line = strsep(&rest, "\r\n"));) {
        char name[256];
        line[strcspn(line, "#;")] = '\0';
        const char *directive = strchr(line, '.');
        while (directive && strncasecmp(directive, ".include", 8) != 0 &&
               strncasecmp(directive, ".import", 7) != 0)
            directive = strchr(directive + 1, '.');
        if (directive && !memchr(line, '/', directive - line) &&
            (sscanf(directive, ".%*[a-zA-Z] \"%255[^\"]", name) == 1 ||
             sscanf(directive, "%*s %255s", name) == 1))
            strings_add(included, "%s", name + (string_starts_with(name, "./") ? 2 : 0));
    }
    text_free(&text);
}

// A file that another includes is assembled there, and not a second time. A program with no global
// main starts in its first file, so main.s goes first.
static void add_folder_sources(const Submission *submission, const Case *test, Strings *names) {
    Strings paths = {0}, included = {0};
    list_folder(submission->path, &paths);
    for (size_t i = 0; i < paths.count; i++)
        if (is_source_name(paths.items[i]) &&
            !strings_contain(&submission->left_out, name_of(paths.items[i])))
            add_includes(paths.items[i], &included);
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < paths.count; i++) {
            const char *name = name_of(paths.items[i]);
            bool is_main = !strncasecmp(name, "main.", 5);
            if (is_source_name(name) && is_main == (pass == 0) && !is_supplied(test, name) &&
                !strings_contain(&submission->left_out, name) &&
                (is_main || !strings_contain(&included, name)))
                strings_add(names, "%s", name);
        }
    strings_free(&included);
    strings_free(&paths);
}

void submission_sources(const Submission *submission, const Case *test, Strings *names) {
    const char *name = name_of(submission->path);
    if (!submission->is_folder)
        strings_add(names, "%s%s", is_supplied(test, name) ? "./" : "", name);
    else if (test->settings.chosen_sources.count)
        strings_extend(names, &test->settings.chosen_sources);
    else
        add_folder_sources(submission, test, names);
}

bool result_is(const Result *result, const char *verdict) {
    return !strcmp(result->verdict, verdict);
}

Score submission_score(const Class *class, const Submission *submission) {
    Score score = {0};
    for (size_t i = 0; i < class->suite.count; i++) {
        bool passed = result_is(&submission->results[i], "pass");
        score.passed += passed;
        score.errors += result_is(&submission->results[i], "error");
        score.points += passed ? class->suite.cases[i].points : 0;
        score.max_points += class->suite.cases[i].points;
    }
    return score;
}
