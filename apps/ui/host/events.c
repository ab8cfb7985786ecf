// Keeps a front end informed while a command runs: it sends events as lines of JSON, and serves the
// requests that come aside, between two time slices of the guest.
#include "apps/ui/host/events.h"

#include "apps/ui/commands.h"
#include "apps/ui/host/query.h"
#include "apps/ui/panel/panel.h"
#include "kernel/lib/numbers.h"
#include "kernel/link.h"

#include <string.h>

static bool listening;

static void begin_event(const char *name) {
    json_begin(FRAME_EVENT);
    json_open(NULL, '{');
    json_string("event", name);
}

static void add_diagnostic(const Diagnostic *diagnostic) {
    begin_event("diagnostic");
    json_string("severity", diagnostic_severity_name(diagnostic->severity));
    json_string("file", diagnostic->file);
    json_number("line", diagnostic->line);
    json_number("column", diagnostic->column);
    json_number("width", diagnostic->width);
    json_string("message", diagnostic->message);
    json_string("help", diagnostic->help);
}

static void add_stop(const Guest *guest, const StoppedEvent *stopped) {
    begin_event("stopped");
    json_string("reason", reason_name(stopped->reason));
    answer_position(guest);
    json_number("elapsed_us", (int64_t)session.elapsed_us);
}

static void add_device(const DeviceEvent *device) {
    begin_event("device");
    json_string("name", device->name);
    json_number("offset", device->offset);
    json_bytes("bytes", device->bytes, device->size);
}

static void add_program(const ProgramEvent *program) {
    begin_event("program");
    json_bool("assembled", program->news == PROGRAM_ASSEMBLED);
    json_number("errors", program->count);
}

// A finding has no details of its own here: the diagnostics that word it follow at once.
static bool send_event(Listener *self, const Event *event) {
    (void)self;
    switch (event->kind) {
    case EVENT_DIAGNOSTIC: add_diagnostic(event->diagnostic); break;
    case EVENT_STOPPED: add_stop(event->guest, &event->stopped); break;
    case EVENT_DEVICE: add_device(&event->device); break;
    case EVENT_PROGRAM: add_program(&event->program); break;
    case EVENT_FINDING: begin_event("finding"); break;
    default: return false;
    }
    answer_end('}');
    return false;
}

static Listener listener = {.hear = send_event};

static void set_listening(bool on) {
    if (on != listening)
        (on ? event_listen : event_unlisten)(&listener);
    listening = on;
    panel_send_events(on);
}

int query_events(Question *question) {
    set_listening(strcmp(question->words, "off") != 0);
    return 0;
}

static void stop_listening(void) {
    set_listening(false);
}

static bool starts_with_any(const char *line, const char *const *starts) {
    while (*starts && strncmp(line, *starts, strlen(*starts)) != 0)
        starts++;
    return *starts;
}

// Any other command might run or replace the guest. Without a program, even these would start to
// assemble a text that is still being typed.
static bool may_come_aside(const char *line, bool mid_run) {
    static const char *const always[] = {
        "query registers", "query csrs",    "query devices", "query pipeline", "query program",
        "query symbols",   "query listing", "query points",  "peek ",          "bitmap data",
        "button ",         "switch ",       "keypad ",       "speed ",         NULL};
    if (!session_current_program())
        return false;
    if (strncmp(line, "pins ", 5) == 0)
        return number_digit(line[5]) < 10;
    return starts_with_any(line, always) ||
           (!mid_run && (strcmp(line, "query changes") == 0 || strcmp(line, "query calls") == 0));
}

static void serve_aside(Guest *running) {
    char *line = link_aside();
    if (!*line)
        return;
    int status = may_come_aside(line, running) ? command_execute(line) : STATUS_FAILED;
    *line = '\0';
    begin_event("aside");
    json_number("status", status);
    answer_end('}');
}

void host_serve_aside(void) {
    serve_aside(NULL);
}

const Tool tool_host = {.defaults = stop_listening, .tick = serve_aside};
