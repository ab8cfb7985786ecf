// The view's source pane, and how the view follows the guest.
#include "apps/analysis/debug/points.h"
#include "apps/ui/debug/show.h"
#include "apps/ui/view/panes.h"
#include "kernel/lib/bytes.h"

enum { MARGIN = 2 };      // rows kept in sight past the cursor
enum { NEAR_LABEL = 16 }; // bytes: the data pane starts at a label this near before a store

static bool has_line(const View *view, const Program *program, uint32_t number) {
    size_t length;
    return program_line_text(program, (SourceLine){view->file, number}, &length) != NULL;
}

static uint32_t address_after(const Guest *guest, uint32_t address) {
    Insn insn;
    return address + (fetch_instruction(guest, address, &insn) ? insn.size : 4);
}

// Compressed code cannot be read backwards, so there the cursor stops at the top row.
static uint32_t address_before(const View *view, const Guest *guest, uint32_t address) {
    if (!guest->program->compressed)
        return address - (address > guest->program->map->text ? 4 : 0);
    uint32_t previous = view->top;
    while (previous < address && address_after(guest, previous) < address)
        previous = address_after(guest, previous);
    return previous;
}

void view_move_cursor(View *view, const Guest *guest, int rows) {
    for (; rows < 0; rows++)
        view->cursor = view->by_address ? address_before(view, guest, view->cursor)
                                        : view->cursor - (view->cursor > 1);
    for (; rows > 0; rows--)
        view->cursor = view->by_address
                           ? address_after(guest, view->cursor)
                           : view->cursor + has_line(view, guest->program, view->cursor + 1);
}

// The pane jumps instead of sliding, because each scroll redraws all of it.
static void scroll_to_cursor(View *view, const Guest *guest) {
    uint32_t rows = view->code_rows, last = view->top;
    for (uint32_t i = 1; i < rows; i++)
        last = view->by_address ? address_after(guest, last) : last + 1;
    if (view->cursor >= view->top && view->cursor <= last)
        return;
    view->top = view->cursor;
    if (!view->by_address)
        view->top = view->cursor > MARGIN ? view->cursor - MARGIN : 1;
    else if (!guest->program->compressed)
        view->top = address_before(view, guest, view->cursor);
}

static void show_place(View *view, bool by_address, uint32_t file, uint32_t place) {
    if (by_address != view->by_address || file != view->file || view->code_rows == 0)
        view->top = by_address ? place : 1;
    view->by_address = by_address;
    view->file = file;
    view->cursor = place;
}

bool view_show_line(View *view, const Guest *guest, SourceLine line) {
    size_t length;
    bool has_text = program_line_text(guest->program, line, &length) != NULL;
    if (has_text)
        show_place(view, false, line.file, line.line);
    return has_text;
}

void view_show_code(View *view, const Guest *guest, uint32_t address) {
    SourceLine line;
    if (!program_line_at(guest->program, address, &line) || !view_show_line(view, guest, line))
        show_place(view, true, 0, address);
}

// A program that ran off its end keeps its last line in sight.
static void follow_pc(View *view, const Guest *guest) {
    uint32_t pc = guest->stop == STOP_FAULT ? guest_fault_pc(guest) : guest->pc;
    if (guest->stop != STOP_EXIT || view->code_rows == 0 ||
        program_line_at(guest->program, pc, &(SourceLine){0}))
        view_show_code(view, guest, pc);
}

static void follow_registers(View *view, const Guest *guest) {
    const Terms *terms = terms_of(guest->program);
    view->changed = 0;
    for (unsigned i = 0; i < terms->register_count; i++) {
        uint64_t bits = register_bits(guest, view_register(view, terms, i));
        uint32_t folded = (uint32_t)bits ^ (uint32_t)(bits >> 32) * 40503u;
        view->changed |= (uint32_t)(view->shown[i] != folded) << i;
        view->shown[i] = folded;
    }
}

static void follow_store(View *view, const Guest *guest) {
    LastStep step;
    Changed changed;
    if (!debug_last_step(&step) || !debug_next_change(&step, &changed) ||
        changed.place.kind != PLACE_MEMORY)
        return;
    uint32_t address = changed.place.where;
    bool on_stack = address >= terms_to_guest(terms_of(guest->program), guest->x[REG_SP]);
    SymbolInfo label;
    if (on_stack || address - view->data < view->data_bytes)
        return;
    bool is_near_label =
        program_label_at(guest->program, address, &label) && address - label.value < NEAR_LABEL;
    view->data = is_near_label ? label.value : address;
}

void view_follow(View *view, const Guest *guest) {
    follow_pc(view, guest);
    follow_registers(view, guest);
    follow_store(view, guest);
}

static void put_gutter(Row *row, bool breakpoint, bool current, bool cursor, const char *name) {
    row_print(row, breakpoint ? STYLE_BREAK : STYLE_PLAIN, breakpoint ? "*" : " ");
    row_print(row,
              current  ? STYLE_CURRENT
              : cursor ? STYLE_BAR
                       : STYLE_PLAIN,
              "%s%c", name, current ? '>' : ' ');
    row->x++;
}

static void put_source_line(Canvas *canvas, uint32_t number, SourceLine current) {
    const Program *program = canvas->guest->program;
    SourceLine line = {canvas->view->file, number}, made;
    size_t length;
    uint32_t address;
    const char *text = program_line_text(program, line, &length);
    if (!text)
        return;
    bool breakpoint = points_exist() && program_address_of(program, line, &address) &&
                      breakpoint_at(address) && program_line_at(program, address, &made) &&
                      made.line == number;
    char name[12];
    snprintf(name, sizeof name, "%3u", number);
    put_gutter(&canvas->row, breakpoint, current.file == line.file && current.line == number,
               canvas->view->cursor == number, name);
    row_put(&canvas->row, STYLE_PLAIN, text, length);
}

static void put_instruction(Canvas *canvas, uint32_t address) {
    const Guest *guest = canvas->guest;
    const Program *program = guest->program;
    char name[12];
    if (address - (program->map->text + program->text.size) < 4u * LIMIT_VIEW_ROWS)
        return;
    snprintf(name, sizeof name, "%08x", address);
    put_gutter(&canvas->row, breakpoint_at(address), address == guest->pc,
               address == canvas->view->cursor, name);
    row_print(&canvas->row, STYLE_PLAIN, "%s", instruction_text(guest, address).text);
}

void draw_code(Canvas *canvas, unsigned rows) {
    View *view = canvas->view;
    const Guest *guest = canvas->guest;
    SourceLine current = {0};
    program_line_at(guest->program, guest->stop == STOP_FAULT ? guest_fault_pc(guest) : guest->pc,
                    &current);
    view->code_rows = (uint8_t)rows;
    scroll_to_cursor(view, guest);
    for (uint32_t place = view->top; rows > 0; rows--) {
        if (view->by_address)
            put_instruction(canvas, place);
        else
            put_source_line(canvas, place, current);
        place = view->by_address ? address_after(guest, place) : place + 1;
        canvas_end_row(canvas);
    }
}
