// Reads the newest step of the undo log as a list of what changed.
#include "apps/analysis/debug/debugger.h"

// How many changes the newest step has or, where instructions are whole lines, the newest line.
static uint32_t step_size(const Debugger *debugger, const Program *program) {
    const History *history = &debugger->history;
    uint32_t size = history_last_size(history);
    while (size != 0 && debugger->by_lines &&
           !starts_line(program, history_change(history, size - 1)->pc) &&
           history_reach(history, size))
        size = history_reach(history, size);
    return size;
}

bool debug_last_step(LastStep *step) {
    const Debugger *debugger = debugger_current();
    uint32_t size = debugger && debugger->mode == MODE_RECORDING
                        ? step_size(debugger, session_current_program())
                        : 0;
    if (size == 0)
        return false;
    *step = (LastStep){.pc = history_change(&debugger->history, size - 1)->pc, .age = size};
    for (uint32_t age = 0; age < size; age++) {
        switch (change_kind(history_change(&debugger->history, age))) {
        case CHANGE_TRAP: step->kind = STEP_TRAP; break;
        case CHANGE_EDIT: step->kind = STEP_EDIT; break;
        case CHANGE_INTERRUPT: step->interrupted = true; break;
        default: break;
        }
    }
    return true;
}

// A change holds four bytes of memory, which may be several of the machine's words.
static bool take_word(LastStep *step, const Terms *terms, const Change *change, Changed *changed) {
    uint32_t address = change_location(change);
    changed->place = (Place){address + step->offset, PLACE_MEMORY, terms->word_bytes};
    changed->before = terms_unsigned(terms, change->old >> 8 * step->offset);
    step->offset = (step->offset + terms->word_bytes) % 4;
    if (step->offset == 0)
        step->age--;
    return terms_reaches(terms, address);
}

// A register that one step saved twice had the value that was saved first.
static bool take_register(LastStep *step, const Terms *terms, const Change *change,
                          Changed *changed) {
    uint32_t in_x = change_location(change) - offsetof(Guest, x);
    uint32_t in_f = change_location(change) - offsetof(Guest, f);
    bool is_float = in_f < sizeof(uint64_t[32]);
    step->age--;
    if (change_kind(change) != CHANGE_GUEST || (in_x >= sizeof(uint32_t[32]) && !is_float))
        return false;
    unsigned reg = is_float ? REG_F0 + in_f / 8 : in_x / 4;
    uint64_t high = is_float ? history_change(&debugger_current()->history, --step->age)->old : 0;
    *changed = (Changed){{reg, PLACE_REGISTER, 0}, .before = high << 32 | change->old};
    bool is_repeated = step->registers_seen >> reg & 1;
    step->registers_seen |= 1ull << reg;
    return !is_repeated && terms->register_names[reg][0];
}

bool debug_next_change(LastStep *step, Changed *changed) {
    const Guest *guest = session_current_guest();
    const Terms *terms = terms_of(guest->program);
    while (step->age > 0) {
        const Change *change = history_change(&debugger_current()->history, step->age - 1);
        bool is_value = change_kind(change) == CHANGE_MEMORY
                            ? take_word(step, terms, change, changed)
                            : take_register(step, terms, change, changed);
        if (is_value && place_read(guest, changed->place, &changed->after) &&
            changed->after != changed->before)
            return true;
    }
    return false;
}

void debugger_emit_step(const Guest *guest, bool backwards) {
    LastStep step;
    Insn insn = {0};
    if (!debug_last_step(&step))
        return;
    fetch_instruction(guest, step.pc, &insn);
    event_emit(&(Event){EVENT_STEPPED, guest, .stepped = {step.pc, insn.word, backwards, &step}});
}
