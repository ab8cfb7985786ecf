// Draws the view's panes, but for the source, and shares the screen out among them.
#include "apps/ui/view/panes.h"

#include "apps/ui/debug/show.h"
#include "apps/ui/panel/panel.h"
#include "apps/ui/timing/report.h"
#include "kernel/lib/bytes.h"

#include <string.h>

enum { NARROW_SIDE = 32, WIDE_SIDE = 56, WIDE_COLUMNS = 120 };
enum { FEWEST_CODE_ROWS = 6, PIPELINE_ROWS = 6 };

static const char keys[] =
    "s step  n next  f finish  b back  r run  v reverse  p break  ? more  q quit";

static void put_heading(Row *row, const char *name) {
    row_print(row, STYLE_HEADING, "-- %s ", name);
    row_fill(row, STYLE_HEADING, '-', row->end);
}

// A number that is too long loses the end of its digits, not its exponent.
static void put_float(Row *row, Style style, const char *text, int width) {
    const char *exponent = text + strcspn(text, "E");
    int digits = MIN_OF((int)(exponent - text), width - (int)strlen(exponent));
    row_print(row, style, "%.*s%s", digits, text, exponent);
}

static void put_register(Canvas *canvas, unsigned index, unsigned width) {
    const Guest *guest = canvas->guest;
    const Terms *terms = terms_of(guest->program);
    unsigned reg = view_register(canvas->view, terms, index);
    Style style = canvas->view->changed >> index & 1 ? STYLE_CHANGED : STYLE_PLAIN;
    Row *row = &canvas->row;
    row_print(row, STYLE_PLAIN, "%4s ", terms->register_names[reg]);
    if (reg >= REG_F0) {
        put_float(row, style, register_text(guest->program, reg, register_bits(guest, reg)).text,
                  (int)width - 5);
        return;
    }
    row_print(row, style, "%0*x", terms_digits(terms), terms_unsigned(terms, guest->x[reg]));
    if (width > NARROW_SIDE / 2)
        row_print(row, STYLE_PLAIN, " %d", terms_signed(terms, guest->x[reg]));
}

static bool was_just_stored(uint32_t address) {
    LastStep step;
    Changed changed;
    for (bool any = debug_last_step(&step); any && debug_next_change(&step, &changed);)
        if (changed.place.kind == PLACE_MEMORY && changed.place.where == address)
            return true;
    return false;
}

static void put_address(Canvas *canvas, uint32_t address) {
    const Terms *terms = terms_of(canvas->guest->program);
    row_print(&canvas->row, STYLE_PLAIN, " %0*x:", terms_digits(terms),
              terms_from_guest(terms, address));
}

static uint32_t put_word(Canvas *canvas, uint32_t address) {
    const Terms *terms = terms_of(canvas->guest->program);
    uint32_t word = 0;
    bool mapped = peek_anywhere(canvas->guest, address, &word, terms->word_bytes);
    bool stored = was_just_stored(address);
    canvas->row.x++;
    if (mapped)
        row_print(&canvas->row, stored ? STYLE_CHANGED : STYLE_PLAIN, "%0*x", terms_digits(terms),
                  word);
    else
        row_fill(&canvas->row, STYLE_PLAIN, '.', canvas->row.x + (unsigned)terms_digits(terms));
    return word;
}

static void put_stack_word(Canvas *canvas, unsigned index) {
    const Program *program = canvas->guest->program;
    const Terms *terms = terms_of(program);
    uint32_t address = terms_to_guest(terms, canvas->guest->x[REG_SP]) + index * terms->word_bytes;
    if (address - program->map->sp < 4u * LIMIT_VIEW_ROWS && index > 0)
        return;
    put_address(canvas, address);
    uint32_t word = put_word(canvas, address);
    if (terms->native && word >= 256)
        row_print(&canvas->row, STYLE_PLAIN, " %s", label_text(program, word).text);
}

static void put_side(Canvas *canvas) {
    Row *row = &canvas->row;
    unsigned index = canvas->y - 1, rows = terms_of(canvas->guest->program)->register_count / 2;
    row->x = canvas->left_width;
    row->end = view_screen(canvas->view)->columns;
    row_print(row, STYLE_HEADING, "|");
    unsigned first = row->x, width = (row->end - first) / 2;
    if (index < rows) {
        put_register(canvas, index, width);
        row->x = first + width;
        put_register(canvas, rows + index, width);
    } else if (index == rows) {
        put_heading(row, "stack, from sp");
    } else {
        put_stack_word(canvas, index - rows - 1);
    }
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

static void draw_heading(Canvas *canvas, const char *name) {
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
        if ((view->output[offset] & 0xc0) != 0x80 && cells++ == width)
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

static void draw_data(Canvas *canvas, unsigned rows) {
    unsigned size = terms_of(canvas->guest->program)->word_bytes;
    uint32_t address = canvas->view->data;
    canvas->view->data_bytes = (uint8_t)MIN_OF(rows * 4 * size, 240u);
    draw_heading(canvas, "data");
    for (; rows > 0; rows--) {
        uint32_t first = address;
        put_address(canvas, address);
        for (unsigned i = 0; i < 4; i++, address += size)
            put_word(canvas, address);
        if (canvas->left_width >= 64 && first < canvas->guest->program->data_end)
            row_print(&canvas->row, STYLE_PLAIN, "  %s",
                      label_text(canvas->guest->program, first).text);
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
    unsigned device_room = spare - taken_by(pipeline) - 1;
    unsigned devices = panel_height(canvas->guest, canvas->left_width, device_room);
    spare -= taken_by(pipeline) + taken_by(devices);
    unsigned data = spare >= taken_by(small) + 4 ? small : 0;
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
