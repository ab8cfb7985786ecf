// The queries that look at a guest and leave it as it is.
#include "apps/analysis/debug/expression.h"
#include "apps/analysis/profile/profile.h"
#include "apps/analysis/timing/diagram.h"
#include "apps/analysis/timing/timing.h"
#include "apps/machines/devices/bench.h"
#include "apps/ui/debug/show.h"
#include "apps/ui/host/probe.h"
#include "apps/ui/host/query.h"
#include "apps/ui/timing/report.h"
#include "apps/vm/fpu.h"
#include "kernel/lib/bytes.h"

#include <string.h>

enum { USUAL_CALLS = 64, USUAL_ROWS = 16, MOST_COLUMNS = 48 };

int query_registers(Question *question) {
    const Guest *guest = question->guest;
    answer_begin('{');
    answer_position(guest);
    json_open("x", '[');
    for (unsigned i = 0; i < REG_F0; i++)
        json_number(NULL, guest->x[i]);
    json_close(']');
    // Most programs use no float register, and a serial line is slow.
    unsigned used = REG_COUNT - REG_F0;
    while (used > 0 && guest->f[used - 1] == 0)
        used--;
    json_open("f", '[');
    for (unsigned i = 0; i < used; i++)
        json_bits(NULL, guest->f[i]);
    json_close(']');
    return answer_end('}');
}

int query_csrs(Question *question) {
    uint64_t first = question_number(question, CSR_NUMBERS), bits;
    uint32_t end = first < CSR_NUMBERS ? (uint32_t)first + 1 : CSR_NUMBERS;
    answer_begin('[');
    for (uint32_t number = first % CSR_NUMBERS; number < end; number++) {
        if (!isa_csr_name(number) ||
            !place_read(question->guest, (Place){number, PLACE_CSR, 0}, &bits))
            continue;
        json_open(NULL, '{');
        json_string("name", isa_csr_name(number));
        json_number("number", number);
        json_number("value", (uint32_t)bits);
        json_close('}');
    }
    return answer_end(']');
}

int query_value(Question *question) {
    const char *text = question->words;
    Place place = {0};
    uint32_t value = 0;
    uint64_t bits = 0;
    if (expression_names_place(question->guest, text, strlen(text), &place))
        place_read(question->guest, place, &bits);
    else if (!probe_evaluate(question->guest, text, &value))
        return STATUS_FAILED;
    answer_begin('{');
    json_bits("bits", bits | value);
    if (place.kind == PLACE_REGISTER && place.where >= REG_F0) {
        char single[FPU_TEXT_SIZE];
        json_text("single", single, fpu_format_single(single, (uint32_t)bits));
    }
    return answer_end('}');
}

int query_changes(Question *question) {
    (void)question;
    LastStep step;
    Changed changed;
    answer_begin('[');
    for (bool known = debug_last_step(&step); known && debug_next_change(&step, &changed);) {
        json_open(NULL, '{');
        json_number(changed.place.kind == PLACE_MEMORY ? "address" : "register",
                    changed.place.where);
        json_bits("before", changed.before);
        json_bits("after", changed.after);
        json_close('}');
    }
    return answer_end(']');
}

static void add_frame(uint32_t level) {
    const Program *program = session_current_program();
    CallFrame frame;
    if (!debug_frame(level, &frame))
        return;
    json_open(NULL, '{');
    json_string("name", name_text(program, frame.entry).text);
    json_number("entry", frame.entry);
    json_number("pc", frame.pc);
    answer_line(program, level == 0 ? frame.pc : frame.pc - 2); // a caller stands past its call
    if (frame.called) {
        json_number("sp", frame.sp);
        json_number("a0", frame.argument);
    }
    json_close('}');
}

int query_calls(Question *question) {
    uint64_t most = question_number(question, USUAL_CALLS);
    uint32_t depth, known;
    DebugError error = debug_calls(question_number(question, 0), &depth, &known);
    if (error)
        return debug_fail(error);
    answer_begin('{');
    json_number("depth", depth);
    json_open("frames", '[');
    for (uint32_t level = 0; level <= known && level < most; level++)
        add_frame(level);
    json_close(']');
    return answer_end('}');
}

// [address, end, runs, instructions, file, line]
int query_profile(Question *question) {
    DebugError error = profile_obtain();
    if (error)
        return debug_fail(error);
    answer_begin('[');
    for (ProfileRow row = {0}; profile_next(PROFILE_BY_LINE, &row);) {
        SourceLine line;
        if (!program_line_at(question->program, row.address, &line))
            continue;
        const int64_t values[] = {row.address, row.end,  row.runs, (int64_t)row.instructions,
                                  line.file,   line.line};
        json_open(NULL, '[');
        for (size_t i = 0; i < COUNT_OF(values); i++)
            json_number(NULL, values[i]);
        json_close(']');
    }
    return answer_end(']');
}

static void add_diagram_row(const Diagram *diagram, const DiagramRow *row, const int32_t *cycles) {
    char text[ISA_TEXT_SIZE];
    report_disassemble(text, row->passage->pc);
    json_open(NULL, '{');
    json_number("pc", row->passage->pc);
    json_string("text", text);
    if (row->passage->wait) {
        json_number("wait", row->passage->wait);
        json_string("cause", report_cause(row->passage->cause));
        json_number("culprit", row->passage->culprit);
    }
    json_number("penalty", row->passage->penalty);
    json_number("icache", row->passage->icache);
    json_number("dcache", row->passage->dcache);
    json_open("cells", '[');
    for (; *cycles != DIAGRAM_END; cycles++)
        json_string(NULL, diagram_cell(diagram, row, *cycles));
    json_close(']');
    json_close('}');
}

int query_pipeline(Question *question) {
    const Pipeline *pipeline = timing_pipeline();
    if (!pipeline)
        return shell_fail("timing is off");
    int32_t cycles[MOST_COLUMNS + 1];
    Diagram diagram = diagram_of(pipeline, (unsigned)question_number(question, USUAL_ROWS));
    diagram_fit(&diagram, cycles, MOST_COLUMNS);
    answer_begin('{');
    json_open("cycles", '[');
    for (const int32_t *cycle = cycles; *cycle != DIAGRAM_END; cycle++)
        json_number(NULL, (int64_t)diagram_origin(&diagram) + *cycle);
    json_close(']');
    json_open("rows", '[');
    for (DiagramRow row = {0}; diagram_next_row(&diagram, &row);)
        add_diagram_row(&diagram, &row, cycles);
    json_close(']');
    return answer_end('}');
}

static void add_parts(const Parts *parts) {
    json_open("has", '{');
    json_number("leds", parts->leds);
    json_number("digits", parts->digits);
    json_number("switches", parts->switches);
    json_number("buttons", parts->buttons);
    json_number("first_button", parts->first_button);
    json_number("first_analog_pin", parts->first_analog_pin);
    json_bool("chip_pins", parts->chip_pins);
    json_open("button_names", '[');
    for (unsigned i = 0; parts->button_names && i < parts->buttons; i++)
        json_string(NULL, parts->button_names[i]);
    json_close(']');
    json_close('}');
}

static void add_used(unsigned used) {
    static const struct {
        unsigned bit;
        const char *name;
    } parts[] = {{USES_KEYBOARD, "keyboard"}, {USES_DIGITS, "digits"},
                 {USES_KEYPAD, "keypad"},     {USES_PINS, "pins"},
                 {USES_LEDS, "leds"},         {USES_BUTTONS, "buttons"},
                 {USES_LCD, "lcd"},           {USES_PIN_INPUTS, "pin_inputs"},
                 {USES_SWITCHES, "switches"}, {USES_ADC, "adc"}};
    json_open("used", '[');
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (used & parts[i].bit)
            json_string(NULL, parts[i].name);
    json_close(']');
}

static void add_bench(const Bench *bench) {
    json_number("leds", bench->leds);
    json_number("switches", bench->switches);
    json_number("buttons", bench->buttons);
    json_number("keypad", bench->keypad);
    json_bytes("digits", bench->digits, sizeof bench->digits);
    json_open("pins", '{');
    json_number("outputs", bench->pins.outputs);
    json_number("levels", bench->pins.levels);
    json_number("forced", bench->pins.forced);
    json_open("millivolts", '[');
    for (unsigned i = 0; i < ANALOG_PINS; i++)
        json_number(NULL, bench->pins.millivolts[i]);
    json_close(']');
    json_close('}');
}

int query_devices(Question *question) {
    const Guest *guest = question->guest;
    const Display *display = question->program->machine->display;
    answer_begin('{');
    add_parts(bench_parts(question->program->machine));
    json_bool("display", display);
    add_used(guest->devices ? bench_of(guest)->used : 0);
    if (guest->devices)
        add_bench(bench_of(guest));
    return answer_end('}');
}
