// What a pipeline has measured, in words.
#pragma once

#include "apps/analysis/timing/pipeline.h"
#include "apps/ui/timing/diagram.h"

void report_summary(const Pipeline *pipeline);
void report_values(const Pipeline *pipeline); // for the host's JSON report
void report_predictor(const PredictorSettings *settings);
void report_cache(const CacheSettings *settings, bool writable);

// Every source line that ran, with its cycles and the reasons for its stalls. Gives a status.
int report_lines(const Pipeline *pipeline, const Guest *guest);

unsigned report_diagram(const Pipeline *pipeline, const Guest *guest, unsigned rows,
                        unsigned columns, DiagramLine *line, void *context);

// The name of a cause, as in "load-use".
const char *report_cause(StallCause cause);

void report_disassemble(char text[ISA_TEXT_SIZE], const Guest *guest, uint32_t pc);
