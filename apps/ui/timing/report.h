// What a pipeline has measured, in words.
#pragma once

#include "apps/analysis/timing/pipeline.h"

// When a run stops: the summary if that was its end, and the members of the host's JSON report.
void report_timed_run(const Guest *guest);

void report_summary(const Pipeline *pipeline);
void report_predictor(const PredictorSettings *settings);
void report_cache(const CacheSettings *settings, bool writable);

// Every source line that ran, with its cycles and the reasons for its stalls. Gives a status.
int report_lines(const Pipeline *pipeline);

// Draws the latest instructions cycle by cycle, as at most `rows` lines of plain ASCII, each at
// most `columns` wide. They go to `line`, without a line end, or are printed if that is NULL.
// Returns how many there were: none while timing is off.
typedef void DiagramLine(void *context, const char *text);
unsigned report_diagram(unsigned rows, unsigned columns, DiagramLine *line, void *context);

// The name of a cause, as in "load-use".
const char *report_cause(StallCause cause);

void report_disassemble(char text[ISA_TEXT_SIZE], uint32_t pc);
