// The debugger's hooks, which run in the sandbox before every instruction.
#include "apps/analysis/debug/debugger.h"

static bool at_line_start(Debugger *debugger, const Guest *guest) {
    uint32_t *entry = &debugger->line_cache[guest->pc / 4 % LIMIT_LINE_CACHE];
    if ((*entry & ~1u) != guest->pc || guest->pc == 0)
        *entry = guest->pc | starts_line(guest->program, guest->pc);
    return *entry & 1;
}

bool debugger_between_instructions(Debugger *debugger, const Guest *guest) {
    return !debugger->by_lines || at_line_start(debugger, guest);
}

bool debugger_reaches_goal(Debugger *debugger, const Guest *guest) {
    Goal *goal = &debugger->goal;
    int32_t depth = debugger->history.calls.depth;
    if (goal->kind == GOAL_NONE || (goal->over_calls && depth > goal->depth))
        return false;
    if (goal->kind == GOAL_ADDRESS)
        return guest->pc == goal->address;
    if (goal->kind == GOAL_LINES && !at_line_start(debugger, guest))
        return false;
    goal->depth = depth;
    return --goal->count == 0;
}

static bool wants_stop(Debugger *debugger, const Guest *guest) {
    if (debugger->passed_count == (uint32_t)guest->instructions && debugger->passed_pc == guest->pc)
        return false;
    if (!debugger_between_instructions(debugger, guest))
        return false;
    debugger_pass(debugger, guest);
    debugger->arrived = debugger_reaches_goal(debugger, guest);
    return probes_hit(&debugger->probes, guest, debugger->stored, &debugger->hit) ||
           debugger->arrived || debugger->showing;
}

static bool before(Observer *self, Guest *guest, const Step *step) {
    Debugger *debugger = (Debugger *)self;
    if (!history_is_whole(&debugger->history, guest))
        history_settle(&debugger->history, guest);
    if ((debugger->attentive || probes_may_break(&debugger->probes, step->pc)) &&
        wants_stop(debugger, guest)) {
        debugger->refused = true;
        return false;
    }
    debugger->stored =
        debugger->by_lines || (step->insn.kind >= CLASS_STORE && step->insn.kind <= CLASS_SYSTEM);
    history_open(&debugger->history, guest, step);
    return true;
}

static void before_write(Observer *self, Guest *guest, uint32_t address, uint32_t size) {
    history_save_memory(&((Debugger *)self)->history, guest, address, size);
}

static void before_trap(Observer *self, Guest *guest) {
    history_note_trap(&((Debugger *)self)->history, guest);
}

void debugger_init_observer(Debugger *debugger) {
    debugger->observer = (Observer){
        .before = before, .write = before_write, .trap = before_trap, .sprint = debugger_sprint};
}
