// The pipeline diagram as lines of text.
#include "apps/analysis/timing/diagram.h"

#include "apps/analysis/timing/timing.h"
#include "apps/ui/timing/report.h"
#include "kernel/lib/bytes.h"

#include <stdio.h>
#include <string.h>

enum { NARROW_BELOW = 64, WIDE_CELL = 4 };

typedef struct Widths {
    uint8_t label, cell, note;
} Widths;

// The narrow form fits the pane that `view` has on 80 columns.
static const Widths wide = {22, WIDE_CELL, 12}, narrow = {18, 3, 0};

static char *put(char *end, int width, const char *text) {
    return end + sprintf(end, "%-*.*s", width, width - 1, text);
}

static void write_heading(const Diagram *diagram, Widths widths, const int32_t *cycles,
                          char *text) {
    unsigned long long base = diagram_origin(diagram);
    char label[32];
    snprintf(label, sizeof label, "cycle %llu", base + cycles[0]);
    text = put(text, widths.label, label);
    unsigned modulus = widths.cell == WIDE_CELL ? 1000 : 100;
    for (; *cycles != DIAGRAM_END; cycles++) {
        snprintf(label, sizeof label, "%u", (unsigned)((base + *cycles) % modulus));
        text = put(text, widths.cell, diagram_is_folded(cycles) ? "..." : label);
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

static void write_row(const Diagram *diagram, Widths widths, const DiagramRow *row,
                      const int32_t *cycles, char *text) {
    char label[ISA_TEXT_SIZE];
    report_disassemble(label, row->passage->pc);
    shorten(label, widths.label);
    text = put(text, widths.label, label);
    for (; *cycles != DIAGRAM_END; cycles++)
        text = put(text, widths.cell, diagram_cell(diagram, row, *cycles));
    if (widths.note)
        write_note(row->passage, text);
}

static void send(char *text, size_t columns, DiagramLine *line, void *context) {
    size_t length = strnlen(text, columns);
    while (length && text[length - 1] == ' ')
        length--;
    text[length] = '\0';
    if (line)
        line(context, text);
    else
        puts(text);
}

unsigned report_diagram(unsigned rows, unsigned columns, DiagramLine *line, void *context) {
    const Pipeline *pipeline = timing_pipeline();
    Widths widths = columns < NARROW_BELOW ? narrow : wide;
    columns = MIN_OF(columns, LIMIT_DIAGRAM_COLUMNS);
    if (!pipeline || !pipeline->total.instructions || rows < 2 ||
        columns < (unsigned)widths.label + widths.cell)
        return 0;
    int32_t cycles[LIMIT_DIAGRAM_COLUMNS / WIDE_CELL];
    char text[LIMIT_DIAGRAM_COLUMNS + 2];
    Diagram diagram = diagram_of(pipeline, rows - 1);
    diagram_fit(&diagram, cycles, (columns - widths.label - widths.note + 1) / widths.cell);
    write_heading(&diagram, widths, cycles, text);
    send(text, columns, line, context);
    for (DiagramRow row = {0}; diagram_next_row(&diagram, &row);) {
        write_row(&diagram, widths, &row, cycles, text);
        send(text, columns, line, context);
    }
    return diagram.count + 1;
}
