// The view command: its keys, and the guest's output and the shell's messages while it is up.
#include "apps/ui/view/view.h"

#include "apps/analysis/debug/points.h"
#include "apps/ui/commands.h"
#include "apps/ui/debug/arguments.h"
#include "apps/ui/debug/show.h"
#include "apps/ui/editor/editor.h"
#include "apps/ui/panel/panel.h"
#include "apps/ui/shell.h"
#include "kernel/console.h"
#include "kernel/cpu.h"
#include "kernel/facts.h"
#include "kernel/lib/bytes.h"

#include <string.h>

enum { FEWEST_COLUMNS = 80, FEWEST_ROWS = 24, FRAME_MS = 100, SMOOTH_HZ = 20 };
enum { KEY_REDRAW = 'L' - '@', KEY_END_OF_INPUT = 'D' - '@', KEY_RUB_OUT = 0x7f };
enum { ANSWER_BYTES = 76 };

static const char *const more_keys[] = {
    "e edit  x format  g go to  = set a register  i instruction  0 restart  ? more",
    "arrows move  [ ] scroll data  Tab floats  + - speed  Ctrl-L redraw"};

static uint8_t columns, rows;
static uint8_t format;    // ViewFormat: it outlives the view, which a restart replaces
static uint8_t help_page; // of more_keys, for the next ?
static Buffer *storage;   // in the guest's arena, since the sandbox may move the buffer

// NULL while the guest is being replaced.
static View *current_view(void) {
    return storage && storage->size != 0 ? (View *)storage->bytes : NULL;
}

static void detach(void) {
    storage = NULL;
}

// The first line of what the shell has to say becomes the message.
static void capture_message(char byte) {
    View *view = current_view();
    if (!view || view->message_complete)
        return;
    if (byte == '\n')
        view->message_complete = view->message_size != 0;
    else if (view->message_size < sizeof view->message)
        view->message[view->message_size++] = byte;
}

static void capture_byte(View *view, char byte) {
    if (byte == '\b') {
        view->output_size -= view->output_size != 0;
        return;
    }
    if (view->output_size == sizeof view->output) {
        view->output_size -= sizeof view->output / 4;
        memmove(view->output, view->output + sizeof view->output / 4, view->output_size);
    }
    if (byte != '\r')
        view->output[view->output_size++] = byte;
}

static void capture_output(const uint8_t *bytes, size_t size) {
    View *view = current_view();
    for (size_t i = 0; view && i < size; i++)
        capture_byte(view, (char)bytes[i]);
}

OUT_OF_LINE static void draw(View *view, const Guest *guest) {
    console_divert(NULL);
    if (view->drawn_count != (uint32_t)guest->instructions || view->drawn_pc != guest->pc)
        view_follow(view, guest);
    if (view->code_rows == 0) {
        view->changed = 0;
        screen_clear(view_screen(view));
    }
    view->drawn_count = (uint32_t)guest->instructions;
    view->drawn_pc = guest->pc;
    view_draw(view, guest);
    view->drawn_ms = (uint32_t)(timer_now_us() / 1000);
    console_divert(capture_message);
}

// History gives way first, so that the source text is kept.
static View *create_view(Guest *guest) {
    size_t size = sizeof(View) + screen_size(columns, rows);
    if (debug_attach(sizeof *storage + size + sizeof(uint64_t)) != DEBUG_OK ||
        (!storage && !(storage = arena_alloc(guest->arena, sizeof *storage))))
        return NULL;
    View *view = buffer_extend(guest->arena, storage, size);
    if (!view)
        return NULL;
    memset(view, 0, size);
    view->data = guest->program->data_start;
    view->format = format;
    view->drawn_pc = ~guest->pc;
    *view_screen(view) = (Screen){.columns = columns, .rows = rows};
    return view;
}

// A restart or a replay takes the view with the old guest.
OUT_OF_LINE static View *open_view(void) {
    Guest *guest = session_guest();
    return !guest || current_view() ? current_view() : create_view(guest);
}

static void tick(Guest *guest) {
    View *view = current_view();
    if (!view || !view->running)
        return;
    bool slow =
        session.options.speed_hz != 0 && session.options.speed_hz <= SMOOTH_HZ && view->animated;
    uint32_t waited_ms = (uint32_t)(timer_now_us() / 1000) - view->drawn_ms;
    bool waits = guest->stop == STOP_INPUT || guest->stop == STOP_SLEEP;
    if (!guest_has_ended(guest) && guest->stop != STOP_OBSERVER &&
        (slow || waits || waited_ms >= FRAME_MS))
        draw(view, guest);
}

OUT_OF_LINE static bool begin_forwards(MoveKind kind) {
    View *view = current_view();
    if (guest_has_ended(session_current_guest())) {
        puts("the program has ended: b goes back, 0 restarts");
        return false;
    }
    view->running = true;
    view->animated = kind != MOVE_LINES && kind != MOVE_INSTRUCTIONS;
    view->drawn_ms = (uint32_t)(timer_now_us() / 1000);
    return true;
}

OUT_OF_LINE static void end_forwards(DebugError error, const Moved *moved) {
    if (debug_fail(error) == 0)
        shell_report(session_current_guest(), moved->run);
    if (current_view())
        current_view()->running = false;
}

OUT_OF_LINE static void end_backwards(DebugError error, const Moved *moved) {
    if (!open_view() || debug_fail(error) != 0)
        return;
    show_retreat(moved);
    show_hit(session_current_guest(), true);
}

OUT_OF_LINE static void toggle_breakpoint(const View *view, const Guest *guest) {
    Place place = {view->cursor, PLACE_PC, 0};
    const Point *point;
    if (!view->by_address &&
        !program_address_of(guest->program, (SourceLine){view->file, view->cursor}, &place.where))
        puts("there is no instruction on or after this line");
    else if ((point = points_at(place)))
        points_delete(point);
    else
        debug_fail(points_add(place, "", "", &point));
}

OUT_OF_LINE static void change_speed(bool faster) {
    static const uint16_t speeds[] = {1, 2, 5, 10, 20, 100, 1000, 10000};
    uint32_t now = session.options.speed_hz ? session.options.speed_hz : UINT32_MAX,
             next = faster ? 0 : speeds[0];
    for (size_t i = 0; i < COUNT_OF(speeds); i++)
        if (faster ? speeds[i] > now && next == 0 : speeds[i] < now)
            next = speeds[i];
    session.options.speed_hz = next;
    printf(next ? "speed: %u instructions a second\n" : "speed: flat out\n", next);
}

OUT_OF_LINE static void toggle_floats(View *view, const Guest *guest) {
    view->floats = !view->floats && terms_of(guest->program)->native;
    view_follow(view, guest);
    view->changed = 0;
}

// Reads a line in the footer, after the text that `line` already holds. False if it was given up.
static bool ask(View *view, const Guest *guest, char line[ANSWER_BYTES]) {
    for (size_t start = strlen(line), length = start;;) {
        view->message_size = (uint8_t)snprintf(view->message, sizeof view->message, "%s_", line);
        draw(view, guest);
        view->message_size = 0;
        int key = shell_key(CONSOLE_FOREVER);
        if (key == '\n' || key == KEY_ESCAPE || key < 0)
            return key == '\n' && length > start;
        if ((key == '\b' || key == KEY_RUB_OUT) && length > start)
            length--;
        else if (key >= ' ' && key < KEY_RUB_OUT && length + 1 < ANSWER_BYTES)
            line[length++] = (char)key;
        line[length] = '\0';
    }
}

// A line or an instruction goes to the source pane, and any other address to the data pane.
OUT_OF_LINE static void go_to(View *view, const Guest *guest) {
    char line[ANSWER_BYTES] = "go to line, label or address: ", *place = line + strlen(line);
    const Program *program = guest->program;
    SourceLine source;
    uint32_t address;
    if (!ask(view, guest, line) ||
        (parse_line(program, place, &source) && view_show_line(view, guest, source)) ||
        !parse_address(guest, place, &address))
        return;
    if (terms_of(program)->native && address - program->map->text < program->text.size &&
        (address < program->data_start || address >= program->data_end)) {
        view_show_code(view, guest, address & (program->compressed ? ~1u : ~3u));
    } else if (peek_anywhere(guest, address, &(uint8_t){0}, 1)) {
        view->data = address;
        view->wants_data = true;
    } else {
        fail_unmapped(guest, address);
    }
}

OUT_OF_LINE static void set_value(View *view, const Guest *guest) {
    char line[ANSWER_BYTES] = "set ";
    if (ask(view, guest, line) && command_execute(line) == 0)
        view_follow(current_view(), guest);
}

OUT_OF_LINE static void change_format(View *view) {
    static const char *const names[FORMAT_COUNT] = {"hex", "signed", "unsigned", "characters"};
    view->format = format = (format + 1) % FORMAT_COUNT;
    printf("values are shown as %s\n", names[view->format]);
}

// False if the key is not one that moves the guest.
static bool handle_move(int key) {
    Move move = {.count = 1};
    switch (key) {
    case 's':
    case ' ':
    case KEY_RIGHT:
    case 'b':
    case KEY_LEFT: move.kind = MOVE_LINES; break;
    case 'n': move.kind = MOVE_OVER_CALLS; break;
    case 'i': move.kind = MOVE_INSTRUCTIONS; break;
    case 'f': move.kind = MOVE_OUT; break;
    case 'r':
    case 'c':
    case 'v': move.kind = MOVE_FREELY; break;
    default: return false;
    }
    Moved moved;
    if (key == 'b' || key == KEY_LEFT || key == 'v')
        end_backwards(debug_backward(move, &moved), &moved);
    else if (begin_forwards(move.kind))
        end_forwards(debug_forward(move, &moved), &moved);
    return true;
}

OUT_OF_LINE static void handle_key(View *view, Guest *guest, int key) {
    switch (key) {
    case 'p': toggle_breakpoint(view, guest); break;
    case KEY_UP: view_move_cursor(view, guest, -1); break;
    case KEY_DOWN: view_move_cursor(view, guest, 1); break;
    case KEY_PAGE_UP: view_move_cursor(view, guest, -view->code_rows); break;
    case KEY_PAGE_DOWN: view_move_cursor(view, guest, view->code_rows); break;
    case '[': view->data -= view->data_bytes; break;
    case ']': view->data += view->data_bytes; break;
    case '\t': toggle_floats(view, guest); break;
    case '+':
    case '-': change_speed(key == '+'); break;
    case '0': session_reset(); break;
    case 'x': change_format(view); break;
    case 'g': go_to(view, guest); break;
    case '=': set_value(view, guest); break;
    case '?': puts(more_keys[help_page++ % COUNT_OF(more_keys)]); break;
    case KEY_REDRAW: view->code_rows = 0; break;
    default: break;
    }
}

static bool quits(int key) {
    return key == 'q' || key == KEY_ESCAPE || key == KEY_END_OF_INPUT || key == CONSOLE_END ||
           key == CONSOLE_INTERRUPTED;
}

typedef enum { VIEW_QUIT, VIEW_EDIT, VIEW_NO_ROOM } ViewEnd;

// `key` is taken as pressed first, unless it is 0.
static ViewEnd serve_keys(int key) {
    for (View *view; (view = open_view()); key = 0) {
        Guest *guest = session_current_guest();
        draw(view, guest);
        if (!key)
            key = shell_key(CONSOLE_FOREVER);
        if (quits(key) || key == 'e')
            return key == 'e' ? VIEW_EDIT : VIEW_QUIT;
        view->message_size = 0;
        view->message_complete = false;
        if (key != '?')
            help_page = 0;
        if (!handle_move(key))
            handle_key(view, guest, key);
        if (console_interrupted())
            console_clear_interrupt();
    }
    return VIEW_NO_ROOM;
}

OUT_OF_LINE static void take_terminal(bool taken) {
    console_divert(NULL);
    (taken ? screen_enter : screen_leave)();
    shell_capture_output(taken ? capture_output : NULL);
    panel_embed(taken);
}

// The end of the guest's output is kept on the ordinary screen.
static void close_view(View *view, Guest *guest) {
    putchar('\n');
    console_write_guest(1, (const uint8_t *)view->output, view->output_size);
    buffer_free(guest->arena, storage);
    if (guest->stop != STOP_EXIT)
        show_position(guest);
}

static ViewEnd show_view(int first_key) {
    if (!open_view())
        return VIEW_NO_ROOM;
    bool trace = debug_settings()->trace;
    debug_settings()->trace = false;
    take_terminal(true);
    ViewEnd end = serve_keys(first_key);
    take_terminal(false);
    debug_settings()->trace = trace;
    return end;
}

// At the cursor. The view gives its RAM to the editor meanwhile.
OUT_OF_LINE static EditorEnd edit(const View *view, Guest *guest) {
    const char *file = view->by_address ? NULL : program_file_name(guest->program, view->file);
    uint32_t line = view->by_address ? 0 : view->cursor;
    buffer_free(guest->arena, storage);
    return editor_open(file, line);
}

static int command_view(char *arguments) {
    if (*arguments)
        return shell_fail("view takes no arguments");
    if (!session_guest())
        return session_failure();
    unsigned width, height;
    shell_terminal_size(&width, &height);
    if (width < FEWEST_COLUMNS || height < FEWEST_ROWS)
        return shell_fail("view needs a terminal of 80 by 24; this one is %u by %u", width, height);
    columns = (uint8_t)MIN_OF(width, (unsigned)LIMIT_VIEW_COLUMNS);
    rows = (uint8_t)MIN_OF(height, (unsigned)LIMIT_VIEW_ROWS);
    format = FORMAT_HEX;
    ViewEnd end = show_view(0);
    while (end == VIEW_EDIT) {
        EditorEnd edited = edit(current_view(), session_current_guest());
        if (edited == EDITOR_RUN)
            session_reset();
        if (edited == EDITOR_FAILED || !session_guest())
            return edited == EDITOR_FAILED ? STATUS_FAILED : session_failure();
        end = show_view(edited == EDITOR_RUN ? 'r' : 0);
    }
    if (end == VIEW_NO_ROOM)
        return shell_fail("view needs more RAM than this program leaves");
    close_view(current_view(), session_current_guest());
    return 0;
}

const Tool tool_view = {.detach = detach, .tick = tick};
SHELL_COMMAND(view) = {"view", "", "the full-screen debugger", command_view, GROUP_INSPECT, false};
