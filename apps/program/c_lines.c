// The C line table, as rows sorted by address. A file's number is the offset of its name.
#include "apps/program/c_lines.h"

#include "apps/program/build.h"

#include <stdlib.h>
#include <string.h>

typedef struct CLineRow {
    uint32_t address, line;
    uint32_t file, section;
} CLineRow;

static CLineRow *rows_of(const Program *program) {
    return (CLineRow *)program->c_lines.bytes;
}

static size_t row_count(const Program *program) {
    return program->c_lines.size / sizeof(CLineRow);
}

static const char *name_of(const Program *program, uint32_t file) {
    return (const char *)program->c_files.bytes + file;
}

// Every unit lists the same few headers again, so the latest names are searched for a match.
bool program_add_c_file(Program *program, const char *name, size_t length, uint32_t *file) {
    enum { SEARCHED_BYTES = 512 };
    Buffer *names = &program->c_files;
    for (*file = names->size > SEARCHED_BYTES ? names->size - SEARCHED_BYTES : 0;
         *file + length < names->size; ++*file)
        if (!names->bytes[*file + length] && memcmp(name_of(program, *file), name, length) == 0)
            return true;
    *file = names->size;
    char *copy = buffer_extend(program->arena, names, length + 1);
    if (!copy)
        return false;
    memcpy(copy, name, length);
    copy[length] = '\0';
    return true;
}

bool program_add_c_line(Program *program, uint32_t section, uint32_t address, uint32_t file,
                        uint32_t line) {
    size_t count = row_count(program);
    CLineRow row = {address, line, file, section};
    CLineRow *last = count ? &rows_of(program)[count - 1] : NULL;
    if (last && last->section == section && last->address == address) {
        *last = row; // the earlier line made no code
        return true;
    }
    return count + 1 <= LIMIT_C_LINES &&
           buffer_append(program->arena, &program->c_lines, &row, sizeof row);
}

// Where one function ends and the next begins, the row that begins must come last.
static int compare_rows(const void *left, const void *right) {
    const CLineRow *a = left, *b = right;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    return (a->line > b->line) - (a->line < b->line);
}

void program_place_c_lines(Program *program,
                           uint32_t (*base_of)(const void *user, uint32_t section),
                           const void *user) {
    CLineRow *rows = rows_of(program);
    for (size_t i = 0; i < row_count(program); i++)
        if (rows[i].section)
            rows[i].address += base_of(user, rows[i].section);
    if (row_count(program))
        qsort(rows, row_count(program), sizeof *rows, compare_rows);
    buffer_trim(program->arena, &program->c_lines);
    buffer_trim(program->arena, &program->c_files);
}

void program_drop_c_lines(Program *program) {
    buffer_free(program->arena, &program->c_lines);
    buffer_free(program->arena, &program->c_files);
}

bool program_c_line_at(const Program *program, uint32_t address, CLine *line) {
    const CLineRow *rows = rows_of(program);
    size_t count = count_up_to(rows, row_count(program), sizeof *rows, address);
    if (!count || !rows[count - 1].line)
        return false;
    *line = (CLine){name_of(program, rows[count - 1].file), rows[count - 1].line};
    return true;
}

// Whether the shorter of two paths is the end of the longer, from a slash on.
static bool names_same_file(const char *path, const char *name, size_t length) {
    size_t path_length = strlen(path), shared = path_length < length ? path_length : length;
    const char *path_end = path + path_length - shared, *name_end = name + length - shared;
    return shared && memcmp(path_end, name_end, shared) == 0 &&
           (path_end == path || path_end[-1] == '/') && (name_end == name || name_end[-1] == '/');
}

bool program_c_address_of(const Program *program, const char *name, size_t length, uint32_t line,
                          uint32_t *address) {
    const CLineRow *rows = rows_of(program), *best = NULL;
    for (size_t i = 0; i < row_count(program); i++)
        if (rows[i].line && rows[i].line >= line && (!best || rows[i].line < best->line) &&
            names_same_file(name_of(program, rows[i].file), name, length))
            best = &rows[i];
    if (best)
        *address = best->address;
    return best != NULL;
}
