// Draws the view's panes, but for the source and the values, and shares the screen out among them.
#include "apps/ui/view/panes.h"

#include "apps/ui/debug/show.h"
#include "apps/ui/panel/panel.h"
#include "apps/ui/timing/report.h"
#include "kernel/lib/bytes.h"
#include "kernel/lib/utf8.h"

#include <string.h>

enum { NARROW_SIDE = 32, WIDE_SIDE = 56, WIDE_COLUMNS = 120 };
enum { FEWEST_CODE_ROWS = 6, PIPELINE_ROWS = 6 };

static const char keys[] =
    "s step  n next  f finish  b back  r run  v reverse  p break  ? more  q quit";

void put_heading(Row *row, const char *name) {
    row_print(row, STYLE_HEADING, "-- %s ", name);
    row_fill(row, STYLE_HEADING, '-', row->end);
}

static void send_row(Canvas *canvas, unsigned from) {
    screen_draw(view_screen(canvas->view), canvas->y++, &canvas->row, from);
    memset(&canvas->row, 0, sizeof canvas->row);
    canvas->row.end = canvas->left_width;
}

void canvas_end_row(Canvas *canvas) {
    put_side(canvas);
    send_row(canvas, 0);
}

void draw_heading(Canvas *canvas, const char *name) {
    put_heading(&canvas->row, name);
    canvas_end_row(canvas);
}

static void draw_title(Canvas *canvas) {
    const Guest *guest = canvas->guest;
    Row *row = &canvas->row;
    row->end = canvas->left_width;
    row_print(row, STYLE_BAR, " %-12s ", name_text(guest->program, guest->pc).text);
    if (terms_of(guest->program)->native && guest->stop != STOP_EXIT)
        row_print(row, STYLE_BAR, "%s", instruction_text(guest, guest->pc).text);
    row->end = view_screen(canvas->view)->columns;
    row_fill(row, STYLE_BAR, ' ', canvas->left_width + 3);
    const Terms *terms = terms_of(guest->program);
    row_print(row, STYLE_BAR, "pc %0*x  count %llu", terms_digits(terms),
              terms_from_guest(terms, guest->pc), (unsigned long long)guest->instructions);
    row_fill(row, STYLE_BAR, ' ', row->end);
    send_row(canvas, 0);
}

static void draw_footer(Canvas *canvas) {
    const View *view = canvas->view;
    const char *text = !view->running ? keys
                       : canvas->guest->stop == STOP_INPUT
                           ? "the program is waiting for input; Ctrl-C stops it"
                           : "running; Ctrl-C stops it";
    canvas->row.end = view_screen(canvas->view)->columns - 1u;
    if (view->message_size != 0 && !view->running)
        row_put(&canvas->row, STYLE_CHANGED, view->message, view->message_size);
    else
        row_put(&canvas->row, STYLE_PLAIN, text, strlen(text));
    send_row(canvas, 0);
}

// Where the row of output that starts at an offset ends; *next is where the following one starts.
static unsigned output_row_end(const View *view, unsigned offset, unsigned width, unsigned *next) {
    for (unsigned cells = 0; offset < view->output_size && view->output[offset] != '\n'; offset++)
        if (!utf8_continues(view->output[offset]) && cells++ == width)
            return *next = offset;
    *next = offset + 1;
    return offset;
}

static void draw_output(Canvas *canvas, unsigned rows) {
    const View *view = canvas->view;
    unsigned width = canvas->left_width - 1, total = 0, start = 0;
    for (unsigned offset = 0; offset < view->output_size; total++)
        output_row_end(view, offset, width, &offset);
    for (; total > rows; total--)
        output_row_end(view, start, width, &start);
    draw_heading(canvas, "output");
    for (unsigned next; rows > 0; rows--, start = next) {
        unsigned end = output_row_end(view, start, width, &next);
        canvas->row.x = 1;
        if (start < view->output_size)
            row_put(&canvas->row, STYLE_PLAIN, view->output + start, end - start);
        canvas_end_row(canvas);
    }
}

typedef struct PanelLine {
    const Guest *guest;
    unsigned columns, rows, index;
} PanelLine;

static unsigned print_panel_line(void *context) {
    const PanelLine *line = context;
    return panel_print_line(line->guest, line->columns, line->rows, line->index);
}

static void draw_devices(Canvas *canvas, unsigned room, unsigned rows) {
    draw_heading(canvas, "devices");
    for (PanelLine line = {canvas->guest, canvas->left_width, room, 0}; line.index < rows;
         line.index++) {
        screen_draw_foreign(view_screen(canvas->view), canvas->y, canvas->left_width,
                            print_panel_line, &line);
        put_side(canvas);
        send_row(canvas, canvas->left_width);
    }
}

static void skip_diagram_line(void *context, const char *text) {
    (void)context;
    (void)text;
}

static void draw_diagram_line(void *context, const char *text) {
    Canvas *canvas = context;
    row_put(&canvas->row, STYLE_PLAIN, text, strlen(text));
    canvas_end_row(canvas);
}

// It keeps its height while the pipeline fills, so that the other panes stand still.
static void draw_pipeline(Canvas *canvas, unsigned rows) {
    draw_heading(canvas, "pipeline");
    for (rows -= report_diagram(rows, canvas->left_width, draw_diagram_line, canvas); rows > 0;
         rows--)
        canvas_end_row(canvas);
}

// The rows that a pane takes, with its heading.
static unsigned taken_by(unsigned rows) {
    return rows ? rows + 1 : 0;
}

// Devices and the pipeline push out the data pane before they squeeze the source.
static void draw_body(Canvas *canvas, unsigned body) {
    unsigned small = MAX_OF(body / 6, 3u), spare = body - FEWEST_CODE_ROWS - taken_by(small);
    bool timed = report_diagram(PIPELINE_ROWS, canvas->left_width, skip_diagram_line, NULL) != 0;
    unsigned pipeline = timed ? MAX_OF(body / 5, (unsigned)PIPELINE_ROWS) : 0;
    unsigned data =
        canvas->view->wants_data && spare > taken_by(pipeline) + taken_by(small) ? small : 0;
    unsigned device_room = spare - taken_by(pipeline) - taken_by(data) - 1;
    unsigned devices = panel_height(canvas->guest, canvas->left_width, device_room);
    spare -= taken_by(pipeline) + taken_by(devices);
    if (spare >= taken_by(small) + 4)
        data = small;
    draw_code(canvas, FEWEST_CODE_ROWS + spare - taken_by(data));
    if (pipeline)
        draw_pipeline(canvas, pipeline);
    if (devices)
        draw_devices(canvas, device_room, devices);
    if (data)
        draw_data(canvas, data);
    draw_output(canvas, small);
}

void view_draw(View *view, const Guest *guest) {
    Screen *screen = view_screen(view);
    unsigned side = screen->columns >= WIDE_COLUMNS ? WIDE_SIDE : NARROW_SIDE;
    Canvas canvas = {view, guest, .left_width = screen->columns - side};
    draw_title(&canvas);
    draw_body(&canvas, screen->rows - 2u);
    draw_footer(&canvas);
    screen_end_frame(screen);
}
