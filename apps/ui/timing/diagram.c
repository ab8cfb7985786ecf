// The latest instructions as rows, and cycles as columns. A run of cycles in which every row only
// waits is folded into one column.
#include "apps/ui/timing/report.h"
#include "kernel/lib/bytes.h"

#include <stdio.h>
#include <string.h>

enum { MAX_WIDTH = BY_RAM(100, 160, 240), NARROW_BELOW = 64, MAX_STAGES = 5 };

typedef struct Widths {
    uint8_t label, cell, note;
} Widths;

// The narrow form fits the pane that `view` has on 80 columns.
enum { WIDE_CELL = 4 };
static const Widths wide = {22, WIDE_CELL, 12}, narrow = {18, 3, 0};

static const char waiting[] = "--", working[] = "==", nothing[] = "";

// Cycle 0 is the first in which the top row could have issued; it was fetched before that.
typedef struct Row {
    const Passage *passage;
    int32_t start, issue, end; // `end` is one past its last cycle
    int32_t enters[MAX_STAGES];
    int32_t next_issue; // the first cycle that it leaves empty
} Row;

typedef struct Diagram {
    const Pipeline *pipeline;
    const Model *model;
    Widths widths;
    unsigned stages;
    uint32_t first, last; // instruction numbers; `last` is one past
} Diagram;

static const Passage *passage_of(const Diagram *diagram, uint32_t number) {
    return diagram->pipeline->passages[number % LIMIT_DIAGRAM_ROWS];
}

// An instruction enters each stage before issue as soon as the one ahead of it has left.
static void place_front(const Diagram *diagram, Row *row, const Row *ahead) {
    int32_t issue_stage = diagram->model->issue_stage;
    int32_t arrival = row->issue - row->passage->wait;
    int32_t fetching = (int32_t)passage_fetch_cycles(row->passage);
    bool follows = ahead->passage && !ahead->passage->penalty && !fetching;
    for (int32_t stage = 0; stage < issue_stage; stage++)
        row->enters[stage] = follows ? ahead->enters[stage + 1] : arrival - issue_stage + stage;
    row->start = (issue_stage ? row->enters[0] : arrival) - fetching;
    row->enters[0] = row->start;
}

// A cache miss holds an instruction in the stage after its issue.
static void place_back(const Diagram *diagram, Row *row) {
    unsigned issue_stage = diagram->model->issue_stage;
    unsigned memory_stage = MIN_OF(issue_stage + 1, diagram->stages - 1);
    row->end = row->issue;
    for (unsigned stage = issue_stage; stage < diagram->stages; stage++) {
        row->enters[stage] = row->end++;
        row->end += stage == issue_stage ? row->passage->hold : 0;
        row->end += stage == memory_stage ? row->passage->dcache : 0;
    }
    if (!diagram->model->stages[0])
        row->end += row->passage->latency - 1;
}

// Steps `row` on to instruction `number`; the first call needs a zeroed row.
static bool next_row(const Diagram *diagram, Row *row, uint32_t number) {
    if (number == diagram->last)
        return false;
    const Row ahead = *row;
    const Passage *passage = row->passage = passage_of(diagram, number);
    row->next_issue += (int32_t)passage_cycles(passage);
    row->issue = row->next_issue - passage->penalty - passage->dcache - passage->hold - 1;
    place_front(diagram, row, &ahead);
    place_back(diagram, row);
    return true;
}

static const char *cell(const Diagram *diagram, const Row *row, int32_t cycle) {
    static const char *const pipes[] = {[PIPE_A] = "A", [PIPE_B] = "B", [PIPE_BOTH] = "A+B"};
    if (cycle < row->start || cycle >= row->end)
        return nothing;
    for (unsigned stage = 0; stage < diagram->stages; stage++)
        if (cycle == row->enters[stage])
            return diagram->model->stages[0] ? diagram->model->stages[stage]
                                             : pipes[row->passage->pipes];
    return cycle < row->issue ? waiting : working;
}

static int32_t sooner(int32_t best, int32_t event, int32_t cycle) {
    return event >= cycle && event < best ? event : best;
}

// The first cycle, from this one on, in which some row starts, moves or ends.
static int32_t next_event(const Diagram *diagram, int32_t cycle) {
    int32_t best = INT32_MAX;
    Row row = {0};
    for (uint32_t number = diagram->first; next_row(diagram, &row, number); number++) {
        best = sooner(sooner(best, row.start, cycle), row.end - 1, cycle);
        for (unsigned stage = 0; stage < diagram->stages; stage++)
            best = sooner(best, row.enters[stage], cycle);
    }
    return best;
}

// The cycle of the column after this one, or INT32_MAX after the last.
static int32_t next_column(const Diagram *diagram, int32_t cycle) {
    int32_t event = next_event(diagram, cycle);
    if (event - cycle > 2)
        return event;
    return next_event(diagram, cycle + 1) == INT32_MAX ? INT32_MAX : cycle + 1;
}

// Fills `cycles` with the columns' cycles and INT32_MAX. False if there are more than `room`.
static bool find_columns(const Diagram *diagram, int32_t *cycles, unsigned room) {
    cycles[0] = next_event(diagram, INT32_MIN);
    for (unsigned i = 0; i < room; i++)
        if ((cycles[i + 1] = next_column(diagram, cycles[i])) == INT32_MAX)
            return true;
    cycles[room] = INT32_MAX;
    return false;
}

static bool is_folded(const int32_t *column) {
    return column[1] != INT32_MAX && column[1] - column[0] > 1;
}

static char *put(char *end, int width, const char *text) {
    return end + sprintf(end, "%-*.*s", width, width - 1, text);
}

static void write_heading(const Diagram *diagram, const int32_t *cycles, char *text) {
    unsigned long long base = pipeline_cycles(diagram->pipeline) -
                              pipeline_fill(diagram->pipeline) + diagram->model->issue_stage + 1;
    for (uint32_t number = diagram->first; number != diagram->last; number++)
        base -= passage_cycles(passage_of(diagram, number));
    char label[32];
    snprintf(label, sizeof label, "cycle %llu", base + cycles[0]);
    text = put(text, diagram->widths.label, label);
    unsigned modulus = diagram->widths.cell == WIDE_CELL ? 1000 : 100;
    for (; *cycles != INT32_MAX; cycles++) {
        snprintf(label, sizeof label, "%u", (unsigned)((base + *cycles) % modulus));
        text = put(text, diagram->widths.cell, is_folded(cycles) ? "..." : label);
    }
}

static void write_note(const Passage *passage, char *text) {
    const char *note = passage->dcache ? "dcache miss" : "";
    if (passage->wait && passage->reg)
        sprintf(text, "waits: %s", isa_register_names[passage->reg]);
    else if (passage->wait)
        put(text, wide.note, "waits: unit");
    else if (passage->penalty)
        sprintf(text, "flushes %u", passage->penalty);
    else if (passage->trap)
        put(text, wide.note, "trap entry");
    else
        put(text, wide.note, passage_fetch_cycles(passage) ? "slow fetch" : note);
}

// Makes a long instruction fit, by losing its optional spaces before its end.
static void shorten(char *label, size_t width) {
    for (char *comma; strlen(label) >= width && (comma = strstr(label, ", "));)
        memmove(comma + 1, comma + 2, strlen(comma + 1));
    if (strlen(label) >= width)
        label[width - 2] = '~';
}

static void write_row(const Diagram *diagram, const Guest *guest, const Row *row,
                      const int32_t *cycles, char *text) {
    char label[ISA_TEXT_SIZE];
    report_disassemble(label, guest, row->passage->pc);
    shorten(label, diagram->widths.label);
    text = put(text, diagram->widths.label, label);
    for (; *cycles != INT32_MAX; cycles++)
        text = put(text, diagram->widths.cell, cell(diagram, row, *cycles));
    if (diagram->widths.note)
        write_note(row->passage, text);
}

static const char *trim(char *text, size_t columns) {
    size_t length = strnlen(text, columns);
    while (length && text[length - 1] == ' ')
        length--;
    text[length] = '\0';
    return text;
}

unsigned report_diagram(const Pipeline *pipeline, const Guest *guest, unsigned rows,
                        unsigned columns, DiagramLine *line, void *context) {
    columns = MIN_OF(columns, MAX_WIDTH);
    Widths widths = columns < NARROW_BELOW ? narrow : wide;
    if (rows < 2 || columns < (unsigned)widths.label + widths.cell || !pipeline->total.instructions)
        return 0;
    uint32_t count = MIN_OF(pipeline->total.instructions, MIN_OF(rows - 1, LIMIT_DIAGRAM_ROWS));
    Diagram diagram = {pipeline, pipeline->model,          widths,
                       1,        pipeline->passed - count, pipeline->passed};
    while (diagram.model->stages[diagram.stages])
        diagram.stages++;
    int32_t cycles[MAX_WIDTH / WIDE_CELL];
    unsigned room = (columns - widths.label - widths.note + 1) / widths.cell;
    while (!find_columns(&diagram, cycles, room) && diagram.first + 1 != diagram.last)
        diagram.first++;
    char text[MAX_WIDTH + 2];
    write_heading(&diagram, cycles, text);
    line(context, trim(text, columns));
    Row row = {0};
    for (uint32_t number = diagram.first; next_row(&diagram, &row, number); number++) {
        write_row(&diagram, guest, &row, cycles, text);
        line(context, trim(text, columns));
    }
    return diagram.last - diagram.first + 1;
}
