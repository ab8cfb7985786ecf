// Works out in which cycle each of the latest instructions entered each stage.
#include "apps/analysis/timing/diagram.h"

#include "kernel/lib/bytes.h"

Diagram diagram_of(const Pipeline *pipeline, unsigned rows) {
    Diagram diagram = {pipeline, pipeline->model, 1,
                       MIN_OF(pipeline->total.instructions, MIN_OF(rows, LIMIT_DIAGRAM_ROWS))};
    while (diagram.model->stages[diagram.stages])
        diagram.stages++;
    return diagram;
}

// Row 0 is the top one.
static const Passage *passage_of(const Diagram *diagram, uint32_t row) {
    const Pipeline *pipeline = diagram->pipeline;
    return &pipeline->passages[(pipeline->passed - diagram->count + row) % LIMIT_DIAGRAM_ROWS];
}

uint64_t diagram_origin(const Diagram *diagram) {
    uint64_t origin = pipeline_cycles(diagram->pipeline) - pipeline_fill(diagram->pipeline) +
                      diagram->model->issue_stage + 1;
    for (uint32_t row = 0; row < diagram->count; row++)
        origin -= passage_cycles(passage_of(diagram, row));
    return origin;
}

// An instruction enters each stage before issue as soon as the one ahead of it has left.
static void place_front(const Diagram *diagram, DiagramRow *row, const DiagramRow *ahead) {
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
static void place_back(const Diagram *diagram, DiagramRow *row) {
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

bool diagram_next_row(const Diagram *diagram, DiagramRow *row) {
    if (row->number == diagram->count)
        return false;
    const DiagramRow ahead = *row;
    const Passage *passage = row->passage = passage_of(diagram, row->number++);
    row->next_issue += (int32_t)passage_cycles(passage);
    row->issue = row->next_issue - passage->penalty - passage->dcache - passage->hold - 1;
    place_front(diagram, row, &ahead);
    place_back(diagram, row);
    return true;
}

const char *diagram_cell(const Diagram *diagram, const DiagramRow *row, int32_t cycle) {
    static const char *const pipes[] = {[PIPE_A] = "A", [PIPE_B] = "B", [PIPE_BOTH] = "A+B"};
    if (cycle < row->start || cycle >= row->end)
        return "";
    for (unsigned stage = 0; stage < diagram->stages; stage++)
        if (cycle == row->enters[stage])
            return diagram->model->stages[0] ? diagram->model->stages[stage]
                                             : pipes[row->passage->pipes];
    return cycle < row->issue ? "--" : "==";
}

static int32_t sooner(int32_t best, int32_t event, int32_t cycle) {
    return event >= cycle && event < best ? event : best;
}

// The first cycle, from this one on, in which some row starts, moves or ends.
static int32_t next_event(const Diagram *diagram, int32_t cycle) {
    int32_t best = DIAGRAM_END;
    for (DiagramRow row = {0}; diagram_next_row(diagram, &row);) {
        best = sooner(sooner(best, row.start, cycle), row.end - 1, cycle);
        for (unsigned stage = 0; stage < diagram->stages; stage++)
            best = sooner(best, row.enters[stage], cycle);
    }
    return best;
}

// The cycle of the column after this one, or DIAGRAM_END after the last.
static int32_t next_column(const Diagram *diagram, int32_t cycle) {
    int32_t event = next_event(diagram, cycle);
    if (event - cycle > 2)
        return event;
    return next_event(diagram, cycle + 1) == DIAGRAM_END ? DIAGRAM_END : cycle + 1;
}

// Fills `cycles` with the columns' cycles and DIAGRAM_END. False if there are more than `room`.
static bool find_columns(const Diagram *diagram, int32_t *cycles, unsigned room) {
    cycles[0] = next_event(diagram, INT32_MIN);
    for (unsigned i = 0; i < room; i++)
        if ((cycles[i + 1] = next_column(diagram, cycles[i])) == DIAGRAM_END)
            return true;
    cycles[room] = DIAGRAM_END;
    return false;
}

void diagram_fit(Diagram *diagram, int32_t *cycles, unsigned room) {
    while (!find_columns(diagram, cycles, room) && diagram->count > 1)
        diagram->count--;
}
