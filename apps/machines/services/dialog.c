// RARS's dialog boxes, as console prompts. The end of input stands for Cancel.
#include "apps/machines/services/handlers.h"

#include <ctype.h>

enum { ANSWER_OK, ANSWER_INVALID = -1, ANSWER_CANCEL = -2, ANSWER_EMPTY = -3, ANSWER_CUT = -4 };
enum { CONFIRM_YES, CONFIRM_NO, CONFIRM_CANCEL };

// The message, then a space unless it ends in one, then the choices.
static bool show_prompt(Guest *guest, uint32_t message, const char *choices) {
    uint32_t length;
    uint8_t last = ' ';
    if (!service_string_length(guest, message, &length))
        return false;
    output_memory(guest, 1, message, length);
    if (length)
        guest_peek(guest, message + length - 1, &last, 1);
    output_text(guest, last > ' ' ? " " : "");
    output_text(guest, choices);
    return true;
}

// The prompt is shown once, however often the ecall has to wait and run again.
static bool ask(Guest *guest, uint32_t message, const char *choices, Line *line) {
    bool *prompted = &guest->services->state.prompted;
    if (!*prompted && !show_prompt(guest, message, choices))
        return false;
    *prompted = !input_line(guest, line);
    return !*prompted;
}

// Puts the status in a1, and takes the line.
static bool answer(Guest *guest, const Line *line, int32_t status) {
    if (!line->length)
        status = line->missing ? ANSWER_CANCEL : ANSWER_EMPTY;
    guest->x[REG_A1] = (uint32_t)status;
    input_consume(guest, line);
    return true;
}

static bool answer_number(Guest *guest, const Line *line, bool valid) {
    return answer(guest, line, valid ? ANSWER_OK : ANSWER_INVALID);
}

bool serve_confirm(Guest *guest, const uint32_t *arg) {
    Line line;
    size_t length;
    if (!ask(guest, arg[0], "[yes/no/cancel] ", &line))
        return false;
    const char *text = input_trimmed(guest, &line, &length);
    int letter = length ? tolower((uint8_t)text[0]) : 0;
    input_consume(guest, &line);
    if (letter == 'y')
        return service_result(guest, CONFIRM_YES);
    return service_result(guest, letter == 'n' ? CONFIRM_NO : CONFIRM_CANCEL);
}

bool serve_ask_int(Guest *guest, const uint32_t *arg) {
    Line line;
    if (!ask(guest, arg[0], "", &line))
        return false;
    guest->x[REG_A0] = 0;
    return answer_number(guest, &line, input_int(guest, &line, &guest->x[REG_A0]));
}

// RARS answers in ft0, not fa0.
bool serve_ask_float(Guest *guest, const uint32_t *arg) {
    Line line;
    if (!ask(guest, arg[0], "", &line))
        return false;
    guest->f[0] = fpu_box(0);
    return answer_number(guest, &line, input_float(guest, &line, &guest->f[0]));
}

bool serve_ask_double(Guest *guest, const uint32_t *arg) {
    Line line;
    if (!ask(guest, arg[0], "", &line))
        return false;
    guest->f[0] = 0;
    return answer_number(guest, &line, input_double(guest, &line, service_float(guest, REG_FA0)));
}

bool serve_ask_string(Guest *guest, const uint32_t *arg) {
    Line line;
    int32_t room = (int32_t)arg[2];
    if (!ask(guest, arg[0], "", &line) ||
        (line.length && !input_store_line(guest, &line, arg[1], room)))
        return false;
    return answer(guest, &line, (int32_t)line.length < room ? ANSWER_OK : ANSWER_CUT);
}

static bool end_message(Guest *guest) {
    output_text(guest, "\n");
    return true;
}

bool serve_tell(Guest *guest, const uint32_t *arg) {
    return serve_print_string(guest, arg) && end_message(guest);
}

bool serve_tell_int(Guest *guest, const uint32_t *arg) {
    return serve_print_string(guest, arg) && serve_print_int(guest, arg + 1) && end_message(guest);
}

bool serve_tell_float(Guest *guest, const uint32_t *arg) {
    if (!serve_print_string(guest, arg))
        return false;
    output_float(guest, *service_float(guest, REG_FA0 + 1));
    return end_message(guest);
}

bool serve_tell_double(Guest *guest, const uint32_t *arg) {
    return serve_print_string(guest, arg) && serve_print_double(guest, arg) && end_message(guest);
}

bool serve_tell_string(Guest *guest, const uint32_t *arg) {
    uint32_t length;
    return service_string_length(guest, arg[1], &length) && serve_print_string(guest, arg) &&
           serve_tell(guest, arg + 1);
}
