// The pipeline diagram as values: the latest instructions are its rows, and cycles its columns.
#pragma once

#include "apps/analysis/timing/pipeline.h"

typedef struct Diagram {
    const Pipeline *pipeline;
    const Model *model;
    unsigned stages; // 1 for a model that shows pipes instead
    uint32_t count;  // of rows
} Diagram;

// Cycle 0 is the first in which the top row could have issued; it was fetched before that.
typedef struct DiagramRow {
    const Passage *passage;
    int32_t start, issue, end; // `end` is one past its last cycle
    int32_t enters[MAX_STAGES];
    int32_t next_issue; // the first cycle that it leaves empty
    uint32_t number;    // from 1
} DiagramRow;

// At most `rows` of the latest instructions.
Diagram diagram_of(const Pipeline *pipeline, unsigned rows);

// Which of the run's cycles, counted from 1, is the diagram's cycle 0.
uint64_t diagram_origin(const Diagram *diagram);

// Walks the rows from the top. Start with a zeroed one.
bool diagram_next_row(const Diagram *diagram, DiagramRow *row);

// The name of the stage or pipe that a row enters in a cycle; else "--" while it waits to issue,
// "==" while it works after that, and "" when it is not in the pipeline.
const char *diagram_cell(const Diagram *diagram, const DiagramRow *row, int32_t cycle);

// Drops rows from the top until at most `room` columns are needed, and fills `cycles` with the
// cycle of each, and then DIAGRAM_END. Cycles in which no row moves are folded into one column.
#define DIAGRAM_END INT32_MAX
void diagram_fit(Diagram *diagram, int32_t *cycles, unsigned room);

static inline bool diagram_is_folded(const int32_t *column) {
    return column[1] != DIAGRAM_END && column[1] - column[0] > 1;
}
