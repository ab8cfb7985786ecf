// Sets a case's inputs on the board, runs it, and checks each thing that it expects.
#include "tools/grade/trial.h"

#include "apps/isa/isa.h"
#include "kernel/lib/bytes.h"
#include "tools/guest.h"
#include "tools/link/report.h"
#include "tools/remote.h"
#include "tools/system.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { QUOTED_LINES = 12, QUOTED_BYTES = 200, STACK_ALIGNMENT = 16, STRING_SLACK = 32 };

#define SCRIPT_NAME "pins-in" // as the board knows a case's input script

typedef struct Trial {
    Link *link;
    const Case *test;
    Result *result;
    Text output, errors;
    uint32_t arguments[CALL_MAX_ARGUMENTS]; // the integer or pointer that each one became
} Trial;

static void set_verdict(Result *result, const char *verdict) {
    if (!*result->verdict)
        snprintf(result->verdict, sizeof result->verdict, "%s", verdict);
}

void result_note(Result *result, const char *verdict, const char *format, ...) {
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    set_verdict(result, verdict);
    text_add_visible(&result->details, line, strlen(line));
    text_add(&result->details, "\n", 1);
}

void result_quote(Result *result, const char *verdict, const Text *messages) {
    set_verdict(result, verdict);
    const char *line = text_string(messages);
    for (int count = 0; *(line += strspn(line, "\n")) && count < QUOTED_LINES; count++) {
        char copy[QUOTED_BYTES];
        int length = (int)strcspn(line, "\n");
        snprintf(copy, sizeof copy, "%.*s", length, line);
        for (char *tab = copy; (tab = strchr(tab, '\t'));)
            *tab = ' '; // in the source line and under it alike, so the caret stays in place
        result_note(result, verdict, "%s", copy);
        line += length;
    }
}

// Passes on why the board refused something, such as a label that the program lacks.
static bool refused(Trial *trial) {
    Text *messages = trial->link->streams.messages.text;
    result_quote(trial->result, "wrong", messages);
    text_clear(messages);
    return false;
}

// A leading argN stands for that argument of the call.
static bool evaluate(Trial *trial, const char *expression, uint32_t *value) {
    char *rest = NULL;
    size_t number = string_starts_with(expression, "arg") ? strtoul(expression + 3, &rest, 10) : 0;
    bool is_argument = number >= 1 && number <= trial->test->call_argument_count;
    char *text = is_argument ? string_of("0x%x%s", trial->arguments[number - 1], rest)
                             : string_of("%s", expression);
    uint64_t wide;
    bool known = guest_value(trial->link, text, &wide, NULL);
    *value = (uint32_t)wide;
    free(text);
    return known || refused(trial);
}

// Makes an integer of an expression, in `word`; any other value stays as it is.
static bool settle(Trial *trial, const Value *value, Value *settled, uint32_t *word) {
    *settled = *value;
    if (value->kind != VALUE_EXPRESSION)
        return true;
    bool known = evaluate(trial, value->bytes.bytes, word);
    *settled = (Value){VALUE_INTEGER, *word, .width = 4, .bytes = {(char *)word, 4, 0}};
    return known;
}

static bool set_register(Trial *trial, const char *name, const Value *value) {
    uint64_t bits = value->kind == VALUE_FLOAT ? value_float_bits(value) : value->integer;
    return guest_set_register(trial->link, name, bits) || refused(trial);
}

static bool apply_preset(Trial *trial, const Place *place) {
    Value value;
    uint32_t word, address;
    if (!settle(trial, &place->value, &value, &word))
        return false;
    if (!place->in_memory)
        return set_register(trial, place->name, &value);
    return evaluate(trial, place->name, &address) &&
           (guest_write(trial->link, "poke", address, &value.bytes) || refused(trial));
}

// Strings and arrays go on the caller's stack, and the value becomes their address.
static bool push(Trial *trial, Value *value) {
    uint32_t sp;
    if (!evaluate(trial, "sp", &sp))
        return false;
    sp = (sp - value->bytes.size - STACK_ALIGNMENT) & -STACK_ALIGNMENT;
    bool pushed = guest_write(trial->link, "poke", sp, &value->bytes) &&
                  guest_set_register(trial->link, "sp", sp);
    *value = (Value){.kind = VALUE_INTEGER, .integer = sp};
    return pushed || refused(trial);
}

static bool pass_arguments(Trial *trial) {
    unsigned used[2] = {0};
    for (size_t i = 0; i < trial->test->call_argument_count; i++) {
        Value value;
        uint32_t word;
        if (!settle(trial, &trial->test->call_arguments[i], &value, &word) ||
            ((value.kind == VALUE_STRING || value.kind == VALUE_ARRAY) && !push(trial, &value)))
            return false;
        char name[16];
        bool is_float = value.kind == VALUE_FLOAT;
        snprintf(name, sizeof name, "%sa%u", is_float ? "f" : "", used[is_float]++);
        trial->arguments[i] = value.integer;
        if (!set_register(trial, name, &value))
            return false;
    }
    return true;
}

bool trial_send_script(Link *link, const Case *test) {
    if (!test->pin_script.name)
        return true;
    memory_folder_put(&link->files.sources, SCRIPT_NAME, &test->pin_script.bytes);
    return remote_send_word(link, "pins in", SCRIPT_NAME) == 0;
}

static bool connect_pins(Trial *trial) {
    Link *link = trial->link;
    link->files.log_name = "log";
    return (trial_send_script(link, trial->test) &&
            (!trial->test->checks_pins || link_command(link, "pins out log") == 0)) ||
           refused(trial);
}

static void disconnect_pins(Trial *trial) {
    if (trial->test->pin_script.name)
        link_command(trial->link, "pins in off");
    if (trial->test->checks_pins)
        link_command(trial->link, "pins out off");
    memory_folder_put(&trial->link->files.sources, SCRIPT_NAME, &(Text){0});
}

static bool prepare(Trial *trial) {
    bool ready = connect_pins(trial) && pass_arguments(trial);
    for (size_t i = 0; ready && i < trial->test->preset_count; i++)
        ready = apply_preset(trial, &trial->test->presets[i]);
    return ready;
}

static void check_content(Trial *trial, const char *name, const Content *expected,
                          const Text *actual) {
    Text diff = {0};
    if (expected->name && diff_texts(&expected->bytes, actual, trial->test->comparison, &diff)) {
        set_verdict(trial->result, "wrong");
        text_add_visible(&trial->result->details, name, strlen(name));
        text_print(&trial->result->details, " %s", diff.bytes);
    }
    text_free(&diff);
}

static void check_written(Trial *trial, const Content *expected) {
    const MemoryFile *file = memory_folder_find(&trial->link->files.scratch, expected->name);
    if (file)
        check_content(trial, expected->name, expected, &file->bytes);
    else
        result_note(trial->result, "wrong", "%s was not written", expected->name);
}

static void check_register(Trial *trial, const char *name, const Value *expected) {
    uint64_t bits;
    if (!guest_value(trial->link, name, &bits, NULL)) {
        refused(trial);
    } else if (expected->kind == VALUE_FLOAT) {
        double actual = value_of_float_bits(bits);
        bool single = bits >> 32 == UINT32_MAX;
        if (!value_is_near(expected, actual, single))
            result_note(trial->result, "wrong", "%s is %.*g, expected %.15g", name, single ? 9 : 17,
                        actual, expected->real);
    } else if (bits != expected->integer) {
        result_note(trial->result, "wrong", "%s is %d (0x%08x), expected %d (0x%08x)", name,
                    (int32_t)bits, (uint32_t)bits, (int32_t)expected->integer, expected->integer);
    }
}

static void note_memory(Trial *trial, const char *name, const Value *expected, const Text *actual) {
    size_t offset = 0;
    while (offset < expected->bytes.size && actual->bytes[offset] == expected->bytes.bytes[offset])
        offset++;
    Text shown = {0};
    value_show(&shown, expected, &expected->bytes);
    text_print(&shown, "\n+ ");
    value_show(&shown, expected, actual);
    result_note(trial->result, "wrong", "memory at %s differs at byte %zu (- expected, + actual)",
                name, offset);
    text_print(&trial->result->details, "- %s\n", shown.bytes);
    text_free(&shown);
}

// A little more of a string is fetched, to show how one that is too long goes on.
static void check_memory(Trial *trial, const char *name, const Value *expected) {
    uint32_t address, size = expected->bytes.size;
    if (!evaluate(trial, name, &address))
        return;
    Text actual = {0};
    guest_get_memory(trial->link, address, size + STRING_SLACK * (expected->kind == VALUE_STRING),
                     &actual);
    if (actual.size < size)
        result_note(trial->result, "wrong", "there is no memory at %s (0x%08x)", name, address);
    else if (!value_matches(expected, &(Text){actual.bytes, size, 0}))
        note_memory(trial, name, expected, &actual);
    text_free(&actual);
}

static void check_place(Trial *trial, const Place *place) {
    Value expected;
    uint32_t word;
    if (settle(trial, &place->value, &expected, &word))
        (place->in_memory ? check_memory : check_register)(trial, place->name, &expected);
}

static void check_pins(Trial *trial) {
    PinLog actual = {0};
    Text difference = {0};
    pin_log_parse(&actual, &trial->link->files.log.bytes);
    if (pin_logs_differ(&trial->test->pins, &actual, trial->test->pin_tolerance_us, &difference))
        result_note(trial->result, "wrong", "%s", difference.bytes);
    pin_log_free(&actual);
    text_free(&difference);
}

static void check_picture(Trial *trial) {
    Picture actual;
    Text difference = {0};
    if (bitmap_fetch(trial->link, &actual))
        refused(trial);
    else if (pictures_differ(&trial->test->picture, &actual, &difference))
        result_note(trial->result, "wrong", "%s", difference.bytes);
    free(actual.pixels);
    text_free(&difference);
}

static void check_convention(Trial *trial, const cJSON *call) {
    Text names = {0};
    const cJSON *changed;
    cJSON_ArrayForEach(changed, cJSON_GetObjectItem(call, "changed"))
        text_print(&names, "%s%s", names.size ? ", " : "", changed->string);
    if (names.size)
        result_note(trial->result, "wrong", "%s did not restore %s", trial->test->function,
                    names.bytes);
    if (json_number(call, "overwrote_caller"))
        result_note(trial->result, "wrong", "%s wrote to its caller's stack, at or above sp",
                    trial->test->function);
    text_free(&names);
}

// A called function may end the program only where the case names the error status to expect.
static bool expects_failure(const Case *test) {
    return test->exit_code != 0 && test->exit_code != ANY_EXIT_CODE;
}

// False if the run ended so badly that nothing else is worth saying.
static bool check_ending(Trial *trial, const cJSON *report) {
    const Case *test = trial->test;
    const char *status = json_string(report, "status");
    if (trial->link->overran && !strcmp(status, "interrupted")) {
        status = "time_limit";
        if (strcmp(status, test->status) != 0)
            result_note(trial->result, status, "stopped at the time limit of %" PRId64 " ms",
                        case_time_limit_ms(test));
    }
    const cJSON *call = cJSON_GetObjectItem(report, "call");
    int code = (int)((int64_t)json_number(report, "exit_code") & 0xff);
    bool exited = !strcmp(status, "exit");
    if (strcmp(status, test->status) != 0 && !exited) {
        result_quote(trial->result, status, trial->link->streams.messages.text);
        return false;
    }
    if (strcmp(status, test->status) != 0)
        result_note(trial->result, "wrong", "the program exited, expected %s", test->status);
    else if (exited && test->function && !call && !expects_failure(test))
        result_note(trial->result, "wrong", "%s ended the program and did not return",
                    test->function);
    else if (exited && test->exit_code != ANY_EXIT_CODE && code != test->exit_code)
        result_note(trial->result, "wrong", "the exit status is %d, expected %d", code,
                    test->exit_code);
    if (call && !test->any_convention)
        check_convention(trial, call);
    return true;
}

static void judge(Trial *trial, const cJSON *report) {
    const Case *test = trial->test;
    Result *result = trial->result;
    result->instructions = json_number(report, "instructions");
    result->cycles = json_number(report, "cycles");
    result->elapsed_us = json_number(report, "elapsed_us");
    if (!check_ending(trial, report))
        return;
    text_clear(trial->link->streams.messages.text);
    check_content(trial, "stdout", &test->output, &trial->output);
    check_content(trial, "stderr", &test->errors, &trial->errors);
    for (size_t i = 0; i < test->written_count; i++)
        check_written(trial, &test->written[i]);
    for (size_t i = 0; i < test->result_count; i++)
        check_place(trial, &test->results[i]);
    if (test->checks_pins)
        check_pins(trial);
    if (test->picture.pixels)
        check_picture(trial);
    if (test->max_cycles && result->cycles > (double)test->max_cycles)
        result_note(result, "wrong", "took %.0f cycles, and the budget is %" PRIu64, result->cycles,
                    test->max_cycles);
    set_verdict(result, "pass");
}

// Bit n is register n.
static uint64_t given_registers(const Case *test) {
    uint64_t set = 0;
    for (const Place *place = test->presets; place < test->presets + test->preset_count; place++)
        if (!place->in_memory)
            set |= UINT64_C(1) << isa_find_register(place->name, strlen(place->name));
    return set;
}

// On an emulator the board counts only its waiting towards the time limit, and we its CPU time.
static void execute(Trial *trial) {
    Link *link = trial->link;
    const Case *test = trial->test;
    int64_t limit_ms = link->wire.emulator ? case_time_limit_ms(test) : 0;
    link->overran = false;
    link->stop_at = limit_ms ? wire_clock_ms(&link->wire) + limit_ms : 0;
    int status = test->function ? link_command(link, "invoke 0x%" PRIx64 " %s",
                                               given_registers(test), test->function)
                                : link_command(link, "attempt");
    link->stop_at = 0;
    if (*json_string(link->streams.report, "status"))
        judge(trial, link->streams.report);
    else // it never started: its function is missing, or the board has no room for it
        result_quote(trial->result, status == STATUS_ASSEMBLY_ERROR ? "assembly_error" : "fault",
                     link->streams.messages.text);
}

void trial_run(Link *link, const Case *test, Result *result) {
    Trial trial = {.link = link, .test = test, .result = result};
    Sink messages = link->streams.messages;
    text_clear(messages.text);
    link->streams = (Streams){.output.text = &trial.output,
                              .errors.text = &trial.errors,
                              .messages = messages,
                              .input = test->input.bytes.bytes,
                              .input_size = test->input.bytes.size,
                              .report = report_create()};
    if (prepare(&trial))
        execute(&trial);
    disconnect_pins(&trial);
    if (link->files.refused && !result_is(result, "pass"))
        result_note(result, "wrong", "%s", link->files.refused);
    cJSON_Delete(link->streams.report);
    link->streams = (Streams){.messages = messages};
    text_free(&trial.output);
    text_free(&trial.errors);
}
