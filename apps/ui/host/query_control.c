// The queries that move or change a guest, and set its breakpoints and watchpoints.
#include "apps/analysis/debug/expression.h"
#include "apps/analysis/debug/points.h"
#include "apps/ui/debug/show.h"
#include "apps/ui/host/probe.h"
#include "apps/ui/host/query.h"

#include <string.h>

static int answer_move(StopReason reason, const Moved *moved) {
    const Point *point = points_numbered(moved->hit.number);
    if (point)
        reason = point->place.kind == PLACE_PC ? REASON_BREAKPOINT : REASON_WATCHPOINT;
    answer_begin('{');
    json_string("reason", reason_name(reason));
    answer_position(session_current_guest());
    if (point) {
        json_number("point", point->number);
        json_number("address", point->place.where);
    }
    return answer_end('}');
}

static int go_forward(Move move) {
    Moved moved;
    DebugError error = debug_forward(move, &moved);
    if (error)
        return debug_fail(error);
    StoppedEvent stopped = session_stopped(session_current_guest(), moved.run);
    return stopped.status == STATUS_FAILED ? STATUS_FAILED : answer_move(stopped.reason, &moved);
}

static int go_backward(Move move) {
    Moved moved;
    DebugError error = debug_backward(move, &moved);
    if (error)
        return debug_fail(error);
    show_retreat(&moved);
    if (moved.end == MOVE_AT_START || moved.end == MOVE_FORGOTTEN)
        return answer_move(REASON_HISTORY_START, &moved);
    return answer_move(moved.run == RUN_INTERRUPTED ? REASON_INTERRUPTED : REASON_DONE, &moved);
}

int query_move(Question *question) {
    static const char *const names[] = {"continue", "stepi",   "step",  "next", "finish",
                                        "until",    "reverse", "backi", "back", NULL};
    static const struct {
        uint8_t kind;
        bool backwards;
    } ways[] = {{MOVE_FREELY, false},     {MOVE_INSTRUCTIONS, false}, {MOVE_LINES, false},
                {MOVE_OVER_CALLS, false}, {MOVE_OUT, false},          {MOVE_TO_ADDRESS, false},
                {MOVE_FREELY, true},      {MOVE_INSTRUCTIONS, true},  {MOVE_LINES, true}};
    int way = shell_choice(shell_word(&question->words), names);
    if (way < 0)
        return STATUS_FAILED;
    uint32_t number = (uint32_t)question_number(question, 1);
    Move move = {.kind = ways[way].kind, .count = number, .address = number};
    return ways[way].backwards ? go_backward(move) : go_forward(move);
}

int query_reset(Question *question) {
    (void)question;
    session_reset();
    return 0;
}

int query_set(Question *question) {
    const char *name = shell_word(&question->words);
    Place place;
    if (!name || !expression_names_place(question->guest, name, strlen(name), &place))
        return shell_fail("expected a register, pc or a CSR");
    return debug_fail(debug_set(place, question_number(question, 0)));
}

int query_write(Question *question) {
    uint32_t address = (uint32_t)question_number(question, 0);
    size_t size = probe_unhex(question->words);
    return debug_fail(debug_write(address, question->words, size));
}

static void add_point(const Point *point) {
    static const char *const members[] = {[PLACE_REGISTER] = "register",
                                          [PLACE_PC] = "pc",
                                          [PLACE_CSR] = "csr",
                                          [PLACE_MEMORY] = "address"};
    json_number("number", point->number);
    json_number(members[point->place.kind], point->place.where);
    if (point->place.kind == PLACE_PC)
        answer_line(session_current_program(), point->place.where);
    if (point->place.kind == PLACE_MEMORY)
        json_number("size", point->place.size);
    json_string("condition", point->condition);
}

static int set_point(Place place, const char *condition, Trigger trigger) {
    const Point *point;
    DebugError error = points_add(place, "", condition, &point);
    if (error)
        return debug_fail(error);
    points_set_trigger(point, trigger);
    answer_begin('{');
    add_point(point);
    return answer_end('}');
}

int query_break(Question *question) {
    Place place = {.where = (uint32_t)question_number(question, 0), .kind = PLACE_PC};
    return set_point(place, question->words, TRIGGER_CHANGE);
}

int query_watch(Question *question) {
    uint32_t address = (uint32_t)question_number(question, 0);
    uint64_t size = question_number(question, 0);
    if (size != 1 && size != 2 && size != 4 && size != 8)
        return shell_fail("a watchpoint covers 1, 2, 4 or 8 bytes");
    static const char *const triggers[] = {
        [TRIGGER_CHANGE] = "change", [TRIGGER_READ] = "read", [TRIGGER_ACCESS] = "access", NULL};
    const char *word = shell_word(&question->words);
    int trigger = word ? shell_choice(word, triggers) : TRIGGER_CHANGE;
    if (trigger < 0)
        return STATUS_FAILED;
    return set_point((Place){address, PLACE_MEMORY, (uint8_t)size}, question->words, trigger);
}

int query_points(Question *question) {
    (void)question;
    answer_begin('[');
    EACH_POINT(point) {
        json_open(NULL, '{');
        add_point(point);
        json_close('}');
    }
    return answer_end(']');
}
