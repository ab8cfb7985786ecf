// Fetches the board's profile as counts for source lines, and writes lcov's tracefile format.
#include "tools/export/coverage.h"

#include "tools/link/report.h"
#include "tools/remote.h"
#include "tools/system.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static uint32_t number_file(Coverage *coverage, const char *folder, const char *name) {
    char *path = folder && *name != '/' ? string_of("%s/%s", folder, name) : string_of("%s", name);
    uint32_t index = strings_intern(&coverage->files, path);
    free(path);
    return index;
}

// A row is [address, end, runs, instructions, file, line].
static void add_rows(Coverage *coverage, const char *folder, const cJSON *files,
                     const cJSON *rows) {
    uint32_t last_file = UINT32_MAX, index = 0;
    const cJSON *row;
    cJSON_ArrayForEach(row, rows) {
        uint32_t file = json_element(row, 4);
        const char *name = cJSON_GetStringValue(cJSON_GetArrayItem(files, (int)file));
        if (!name)
            continue;
        if (file != last_file)
            index = number_file(coverage, folder, name);
        last_file = file;
        *ARRAY_ADD(coverage->lines, coverage->count) =
            (CoveredLine){json_element(row, 0), json_element(row, 1), index, json_element(row, 5),
                          (uint64_t)cJSON_GetNumberValue(cJSON_GetArrayItem(row, 2))};
    }
}

bool coverage_fetch(Link *link, const char *folder, Coverage *coverage) {
    cJSON *program = remote_query(link, "program");
    cJSON *rows = program ? remote_query(link, "profile") : NULL;
    add_rows(coverage, folder, cJSON_GetObjectItem(program, "files"), rows);
    bool fetched = rows;
    cJSON_Delete(program);
    cJSON_Delete(rows);
    return fetched;
}

static int by_place(const void *first, const void *second) {
    const CoveredLine *a = first, *b = second;
    if (a->file != b->file)
        return a->file < b->file ? -1 : 1;
    return (a->line > b->line) - (a->line < b->line);
}

void coverage_merge(Coverage *coverage) {
    if (coverage->count == 0)
        return;
    qsort(coverage->lines, coverage->count, sizeof *coverage->lines, by_place);
    CoveredLine *last = coverage->lines;
    for (const CoveredLine *next = last + 1; next < coverage->lines + coverage->count; next++) {
        if (by_place(last, next) == 0)
            last->runs += next->runs;
        else
            *++last = *next;
    }
    coverage->count = last + 1 - coverage->lines;
}

// A line end in a name would start a record of its own.
static void add_record(Text *out, const char *name, const CoveredLine *lines, size_t count) {
    char *path = realpath(name, NULL);
    size_t hit = 0;
    if (path && !strpbrk(path, "\r\n")) {
        text_print(out, "TN:\nSF:%s\n", path);
        for (size_t i = 0; i < count; i++) {
            text_print(out, "DA:%u,%" PRIu64 "\n", lines[i].line, lines[i].runs);
            hit += lines[i].runs != 0;
        }
        text_print(out, "LF:%zu\nLH:%zu\nend_of_record\n", count, hit);
    }
    free(path);
}

void format_lcov(Text *out, const Coverage *coverage) {
    const CoveredLine *lines = coverage->lines;
    for (size_t first = 0, end = 0; first < coverage->count; first = end) {
        while (end < coverage->count && lines[end].file == lines[first].file)
            end++;
        add_record(out, coverage->files.items[lines[first].file], lines + first, end - first);
    }
}

void coverage_free(Coverage *coverage) {
    strings_free(&coverage->files);
    free(coverage->lines);
    *coverage = (Coverage){0};
}
