// The line table: which source line made each word of code, in well under a byte a word.
//
// An anchor gives one word's address and line outright, and points at a string of runs that ends
// in a zero byte. A run is one byte, ssss nnnn: move down s lines, then n words follow, each from
// the line after the last. With n zero it only moves down, by 16 * s lines.
//
// So ten instructions on ten lines in a row take one byte. A new anchor starts where the address
// jumps, the file changes or the line goes back, and after enough runs to keep a look-up short.
#include "apps/program/build.h"

#include <stdlib.h>

enum { RUN_MAX = 15, LONGEST_STEP = 255 };

typedef struct Anchor {
    uint32_t address, line, first_run;
    uint16_t file, section;
} Anchor;

// The last string is ended by the end of the buffer instead.
static bool add_run(Program *program, uint8_t run) {
    uint8_t *place = buffer_extend(program->arena, &program->runs, 1);
    if (place)
        *place = run;
    return place != NULL;
}

static __attribute__((noinline)) bool add_anchor(Program *program, uint32_t section,
                                                 uint32_t address, SourceLine line) {
    if (program->runs.size && !add_run(program, 0))
        return false;
    Anchor anchor = {address, line.line, program->runs.size, line.file, section};
    return buffer_append(program->arena, &program->anchors, &anchor, sizeof anchor) &&
           add_run(program, 1);
}

static __attribute__((noinline)) bool add_runs(Program *program, uint32_t step) {
    return (step <= RUN_MAX || add_run(program, step & ~RUN_MAX)) &&
           add_run(program, (step & RUN_MAX) << 4 | 1);
}

bool program_add_line(Program *program, LineWriter *writer, uint32_t section, uint32_t address,
                      SourceLine line) {
    uint32_t step = line.line - writer->line.line;
    bool follows = writer->room && address == writer->address && section == writer->section &&
                   line.file == writer->line.file && step <= LONGEST_STEP;
    writer->address = address + 4;
    writer->line = line;
    if (!follows) {
        writer->section = section;
        writer->room = PROGRAM_RUNS_PER_ANCHOR;
        return add_anchor(program, section, address, line);
    }
    uint8_t *last = program->runs.bytes + program->runs.size - 1;
    if (step == 1 && (*last & RUN_MAX) < RUN_MAX) {
        ++*last;
        return true;
    }
    writer->room--;
    return add_runs(program, step);
}

static size_t anchor_count(const Program *program) {
    return program->anchors.size / sizeof(Anchor);
}

static int compare_anchors(const void *left, const void *right) {
    const Anchor *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

void program_place_lines(Program *program, uint32_t (*base_of)(const void *user, uint32_t section),
                         const void *user) {
    Anchor *anchors = (Anchor *)program->anchors.bytes;
    bool sorted = true;
    for (size_t i = 0; i < anchor_count(program); i++) {
        anchors[i].address += base_of(user, anchors[i].section);
        anchors[i].section = 0;
        sorted &= !i || anchors[i - 1].address <= anchors[i].address;
    }
    if (!sorted)
        qsort(anchors, anchor_count(program), sizeof(Anchor), compare_anchors);
}

// `words` words from `address`, made by the lines from `line` on.
typedef struct Run {
    uint32_t address, line, words;
    uint32_t next;
} Run;

static Run before_first_run(const Anchor *anchor) {
    return (Run){anchor->address, anchor->line, 0, anchor->first_run};
}

static bool next_run(const Program *program, Run *run) {
    uint8_t byte = run->next < program->runs.size ? program->runs.bytes[run->next++] : 0;
    run->address += 4 * run->words;
    run->line += run->words ? run->words - 1 : 0;
    run->words = byte & RUN_MAX;
    run->line += run->words ? byte >> 4 : byte;
    return byte != 0;
}

// The last anchor at or below an address, or NULL.
static const Anchor *find_anchor(const Program *program, uint32_t address) {
    const Anchor *anchors = (const Anchor *)program->anchors.bytes;
    size_t count = count_up_to(anchors, anchor_count(program), sizeof *anchors, address);
    return count ? &anchors[count - 1] : NULL;
}

static bool search_runs(const Program *program, const Anchor *anchor, uint32_t address,
                        SourceLine *line) {
    for (Run run = before_first_run(anchor); next_run(program, &run);) {
        uint32_t word = (address - run.address) / 4;
        if (word < run.words) {
            *line = (SourceLine){anchor->file, run.line + word};
            return true;
        }
    }
    return false;
}

bool program_line_at(const Program *program, uint32_t address, SourceLine *line) {
    const Anchor *anchor = find_anchor(program, address);
    return anchor && search_runs(program, anchor, address, line);
}

bool program_search_lines(const Program *program, uint32_t address, SourceLine *line) {
    const Anchor *anchors = (const Anchor *)program->anchors.bytes;
    for (size_t i = 0; i < anchor_count(program); i++)
        if (!anchors[i].section && search_runs(program, &anchors[i], address, line))
            return true;
    return false;
}

bool program_first_instruction(const Program *program, uint32_t first_file, uint32_t end_file,
                               uint32_t *address) {
    const Anchor *anchors = (const Anchor *)program->anchors.bytes;
    for (const Anchor *anchor = anchors; anchor && anchor < anchors + anchor_count(program);
         anchor++) {
        if (anchor->address - program->map->text < program->text.size &&
            anchor->file >= first_file && anchor->file < end_file) {
            *address = anchor->address;
            return true;
        }
    }
    return false;
}

bool program_address_of(const Program *program, SourceLine line, uint32_t *address) {
    const Anchor *anchors = (const Anchor *)program->anchors.bytes;
    uint32_t best = UINT32_MAX;
    for (size_t i = 0; i < anchor_count(program); i++) {
        if (anchors[i].file != line.file || anchors[i].line >= best)
            continue;
        for (Run run = before_first_run(&anchors[i]); next_run(program, &run);) {
            uint32_t word = line.line > run.line ? line.line - run.line : 0;
            if (word < run.words && run.line + word < best) {
                best = run.line + word;
                *address = run.address + 4 * word;
            }
        }
    }
    return best != UINT32_MAX;
}
